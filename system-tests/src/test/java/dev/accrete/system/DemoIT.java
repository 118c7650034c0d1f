package dev.accrete.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class DemoIT {
    /** Unpacked in a path with a space, and run by an ordinary user. A quick build has only the checkout. */
    private static List<String> fromThePackage(String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        if (System.getProperty("quick") != null) {
            command.add(Accrete.COMMAND.toString());
        } else {
            Path folder = Accrete.folder("unpacked here");
            Files.setPosixFilePermissions(folder.getParent(), PosixFilePermissions.fromString("rwxr-xr-x"));
            assertThat(Accrete.execute(
                                    folder,
                                    List.of(
                                            "sh",
                                            "-c",
                                            "tar --strip-components=1 -xzf \"$0\"/dist/target/accrete-*.tar.gz",
                                            Accrete.COMMAND.getParent().toString()))
                            .exitCode())
                    .isZero();
            assertThat(folder.resolve("licenses/INDEX.txt"))
                    .content()
                    .containsPattern("mysql-connector-j.*Universal FOSS Exception");
            assertThat(folder.resolve("share/accrete-completion.bash"))
                    .content()
                    .contains("_picocli_accrete_reonboard");
            if (System.getProperty("user.name").equals("root")) {
                command.addAll(List.of(
                        "setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups", "env", "HOME=/nonexistent"));
            }
            command.add(folder.resolve("bin/accrete").toString());
        }
        command.addAll(List.of(arguments));
        return command;
    }

    @Test
    void tellsItsStoryAndCleansUp() throws IOException {
        Accrete.Result result = Accrete.execute(Path.of("/"), fromThePackage("demo", "--database", "postgres"));
        assertThat(result.exitCode()).as(result.toString()).isZero();
        assertThat(result.out())
                .contains(
                        "+            row.asString(\"coupon\"),",
                        "1250000.00  the whole shelf",
                        "standard",
                        "error[narrow-type] shop.orders.note",
                        "$ accrete approve shop.orders narrow-type note",
                        "VERSION AS OF 'month_end'",
                        "FROM shop_history.customers")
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
