package dev.accrete.cli;

import dev.accrete.control.ControllerClient;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "query",
        description = "Runs Spark SQL over the lake. It only reads. Times with a zone are in UTC.",
        footer = "  accrete query --format csv 'SELECT * FROM shop.orders ORDER BY id'")
final class QueryCommand implements Callable<Integer> {
    @Parameters(paramLabel = "SQL")
    String sql = "";

    @Option(
            names = "--format",
            description = "table (the default, up to 1,000 rows), csv, spreadsheet (CSV with no formulas) or json")
    ResultPrinter.Format format = ResultPrinter.Format.TABLE;

    @Override
    public Integer call() throws IOException {
        ResultPrinter printer = new ResultPrinter(format);
        ControllerClient.query(Main.project(), sql, printer);
        printer.finish();
        return 0;
    }
}
