package dev.accrete.gate.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.schema.Dialect;
import dev.accrete.gate.Scratch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("long")
class FuzzIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES", "MARIADB"})
    void noValueChangesUnderAVerdictThatLetsTheTableThrough(Dialect dialect) throws IOException, InterruptedException {
        List<String> faults = new ArrayList<>();
        try (Scratch server = Scratch.start(dialect, progress -> {});
                Fuzzer fuzzer = new Fuzzer(dialect, server)) {
            fuzzer.run(1, 60, faults::add);
            assertThat(faults).isEmpty();
            assertThat(fuzzer.tally.harmless()).isBetween(10, fuzzer.tally.migrations() - 5);
        }
    }
}
