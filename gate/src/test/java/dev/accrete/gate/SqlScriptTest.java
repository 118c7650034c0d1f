package dev.accrete.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.gate.mysql.MySqlScript;
import dev.accrete.gate.postgres.PostgresScript;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SqlScriptTest {
    private static final List<String> PIECES = List.of(
            "'",
            "\"",
            "`",
            "\\",
            "E'",
            "$$",
            "$a$",
            "/*",
            "*/",
            "/*!",
            "-- ",
            "#",
            "\n",
            "\r\n",
            " ",
            ";",
            "(",
            ")",
            "begin atomic ",
            "case ",
            "end ",
            "delimiter ",
            "//",
            "\\set ",
            "\\.",
            "\0",
            "é",
            "word ");

    private static List<String> statements(SqlScript script, boolean escapes) {
        return Stream.generate(() -> script.next(escapes))
                .takeWhile(Optional::isPresent)
                .limit(100)
                .map(found -> found.orElseThrow().sql())
                .toList();
    }

    @Property(seed = "3")
    void anyTextIsSplitIntoItsOwnPartsInOrder(@ForAll long seed, @ForAll boolean escapes) {
        Random random = new Random(seed);
        String text = "first;"
                + random.ints(random.nextInt(40), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining());
        for (SqlScript script : List.of(new MySqlScript(text), new PostgresScript(text))) {
            List<String> statements = statements(script, escapes);
            assertThat(statements).as(text).startsWith("first").doesNotContain("");
            int from = 0;
            for (String statement : statements) {
                assertThat(text.indexOf(statement, from)).as(text).isNotNegative();
                from = text.indexOf(statement, from) + statement.length();
            }
            assertThat(script.at).as(text).isEqualTo(text.length());
        }
    }

    @Property(seed = "3")
    void nothingInAStringHidesTheNextStatement(@ForAll long seed) {
        Random random = new Random(seed);
        String inside = random.ints(random.nextInt(20), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
        String first = "SELECT '" + inside.replace("'", "''") + "'";
        for (SqlScript script :
                List.of(new MySqlScript(first + "; DROP TABLE t"), new PostgresScript(first + "; DROP TABLE t"))) {
            assertThat(statements(script, false)).containsExactly(first, "DROP TABLE t");
        }
    }
}
