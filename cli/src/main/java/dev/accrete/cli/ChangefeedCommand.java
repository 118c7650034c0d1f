package dev.accrete.cli;

import dev.accrete.core.AccreteException;
import dev.accrete.core.generate.ChangefeedSettings;
import dev.accrete.core.settings.Settings;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "changefeed",
        description = {
            "Prints the settings of the TiCDC changefeed that a TiDB source needs, with the command that creates it."
        },
        footer = "  accrete changefeed > changefeed.toml")
final class ChangefeedCommand implements Callable<Integer> {
    @Parameters(paramLabel = "SOURCE", arity = "0..1", description = "Needed if the project has several TiDB sources.")
    @Nullable
    String source;

    @Override
    public Integer call() {
        Map<String, Settings.Changefeed> feeds = new TreeMap<>();
        Main.project()
                .settings()
                .sources()
                .forEach((name, settings) -> feeds.compute(
                        name, (same, none) -> source == null || source.equals(name) ? settings.changefeed() : null));
        if (feeds.size() != 1) {
            throw feeds.isEmpty()
                    ? AccreteException.usage(
                            "the project has no such TiDB source",
                            "add one: accrete init tidb://user@host:4000 --kafka host:9092")
                    : AccreteException.usage(
                            "the project has several TiDB sources",
                            "name one of: " + String.join(", ", feeds.keySet()));
        }
        feeds.forEach((name, feed) -> Terminal.data(ChangefeedSettings.toml(name, feed)));
        return 0;
    }
}
