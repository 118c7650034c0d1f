package dev.accrete.merge;

import dev.accrete.core.text.Names;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.source.StagedSparkTable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Lets Spark write into an Iceberg transaction that is still open, so that rows and schema commit together. */
public final class PendingCatalog extends SparkCatalog {
    static final String NAME = "accrete_pending";
    private static final Map<String, Transaction> OPEN = new ConcurrentHashMap<>();

    static void append(Transaction transaction, Dataset<Row> rows, Map<String, String> options)
            throws NoSuchTableException {
        String name = UUID.randomUUID().toString();
        OPEN.put(name, transaction);
        try {
            rows.writeTo(NAME + "." + Names.backticks(name)).options(options).append();
        } finally {
            OPEN.remove(name);
        }
    }

    @Override
    public Table loadTable(Identifier table) throws NoSuchTableException {
        Transaction transaction = OPEN.get(table.name());
        if (transaction == null) {
            throw new NoSuchTableException(table);
        }
        return new StagedSparkTable(transaction);
    }

    /** There is no catalog behind it. It extends Iceberg's for the bucket function alone. */
    @Override
    protected Catalog buildIcebergCatalog(String name, CaseInsensitiveStringMap options) {
        return new InMemoryCatalog();
    }
}
