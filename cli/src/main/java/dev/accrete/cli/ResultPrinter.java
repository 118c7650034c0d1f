package dev.accrete.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.accrete.core.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Prints a query's column names and rows as they come. Only a table, which needs its widths, is held back. */
final class ResultPrinter implements Consumer<JsonNode> {
    private static final int MAX_TABLE_ROWS = 1_000;

    enum Format {
        TABLE,
        CSV,
        SPREADSHEET,
        JSON
    }

    private final Format format;
    private final List<List<String>> table = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private long rows = -1;
    private long formulas;

    /** A JSON line waits for the next row, because only then is it known whether a comma follows. */
    private String pendingJsonLine = "[";

    ResultPrinter(Format format) {
        this.format = format;
    }

    @Override
    public void accept(JsonNode line) {
        boolean header = rows++ < 0;
        switch (format) {
            case TABLE -> {
                if (rows <= MAX_TABLE_ROWS) {
                    table.add(line.valueStream()
                            .map(value -> value.isNull()
                                    ? "NULL"
                                    : text(value).replace("\n", "\\n").replace("\t", "\\t"))
                            .toList());
                }
            }
            case CSV -> Terminal.data(csv(line));
            // Without a byte order mark, Excel takes UTF-8 for the machine's own character set.
            case SPREADSHEET -> Terminal.data((header ? "\uFEFF" : "") + csv(line));
            case JSON -> {
                if (header) {
                    // A JSON object cannot have a name twice.
                    line.forEach(name -> names.add(
                            names.contains(name.asText()) ? name.asText() + "_" + (names.size() + 1) : name.asText()));
                } else {
                    ObjectNode row = Json.MAPPER.createObjectNode();
                    IntStream.range(0, names.size()).forEach(i -> row.set(names.get(i), line.get(i)));
                    Terminal.data(pendingJsonLine + (rows > 1 ? "," : ""));
                    pendingJsonLine = "  " + row;
                }
            }
        }
    }

    void finish() {
        switch (format) {
            case TABLE -> {
                Terminal.result(Terminal.table(table));
                Terminal.progress(Terminal.count(rows, "row")
                        + (rows > MAX_TABLE_ROWS ? ", of which the first are shown; --format csv gives all" : ""));
            }
            case JSON -> Terminal.data(pendingJsonLine + (rows > 0 ? "\n]" : "]"));
            case CSV -> {
                if (formulas > 0) {
                    Terminal.progress("warning: a spreadsheet would run " + Terminal.count(formulas, "cell")
                            + " of this as a formula; --format spreadsheet is safe to open");
                }
            }
            case SPREADSHEET -> {}
        }
    }

    private static String text(JsonNode value) {
        return value.isContainerNode() ? value.toString() : value.asText();
    }

    private String csv(JsonNode line) {
        return line.valueStream()
                .map(value -> Csv.field(value.isNull() ? null : cell(text(value))))
                .collect(joining(","));
    }

    private String cell(String exact) {
        String safe = Csv.withoutFormulas(exact);
        formulas += safe.equals(exact) ? 0 : 1;
        return format == Format.SPREADSHEET ? safe : exact;
    }
}
