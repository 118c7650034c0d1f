package dev.accrete.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PlainYamlTest {
    @Provide
    Arbitrary<String> printable() {
        return Arbitraries.oneOf(
                Arbitraries.strings().withCharRange(' ', '~').ofMaxLength(4),
                Arbitraries.strings().withChars("_e1.-x").ofMaxLength(6),
                Arbitraries.of(
                        "No",
                        "NULL",
                        "y",
                        "~",
                        "---",
                        "1_000",
                        "0x1F",
                        "2027-01-14",
                        "a: b",
                        "a #b",
                        "decimal(12,2)",
                        "x".repeat(100)));
    }

    @Property(seed = "1", tries = 3000)
    void theTextIsTheLibrarys(@ForAll("printable") String value) {
        Map<String, Object> document = Map.of(
                "value", value,
                "nested",
                        Map.of(
                                "list",
                                List.of(value, 1),
                                "none",
                                List.of(),
                                "empty",
                                Map.of(),
                                "rows",
                                List.of(Map.of("a", value))),
                "rows",
                        List.of(
                                Map.of("a", value, "b", true, "c", List.of(value), "d", Map.of("e", value)),
                                value,
                                List.of(value)));
        assertThat(PlainYaml.of(document)).contains(YamlWriter.text(YamlWriter.node(document)));
    }

    @Property(seed = "1", tries = 1000)
    void anyOtherDocumentIsLeftToTheLibraryOrComesOutTheSame(@ForAll("printable") String name, @ForAll String value) {
        Map<String, Object> document = Map.of(name, List.of(Map.of(name, value)));
        assertThat(YamlWriter.write("", document)).isEqualTo("# \n" + YamlWriter.text(YamlWriter.node(document)));
    }
}
