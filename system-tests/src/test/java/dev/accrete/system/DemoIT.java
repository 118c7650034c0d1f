package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class DemoIT {
    @Test
    void tellsItsStoryAndCleansUp() {
        Accrete.Result result = new Accrete().call("demo", "--database", "postgres");
        assertThat(result.exitCode()).as(result.toString()).isZero();
        assertThat(result.out())
                .contains(
                        "+            row.asString(\"coupon\"),",
                        "1250000.00  the whole shelf",
                        "standard",
                        "error[narrow-type] shop.orders.note",
                        "$ accrete approve shop.orders narrow-type note")
                .doesNotContain("DIFFERENT");
        String folder = Pattern.compile("logs are in (.*)/project/")
                .matcher(result.error())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        assertThat(Path.of(folder)).doesNotExist();
        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> process.info().commandLine().orElse("").contains(folder));
    }
}
