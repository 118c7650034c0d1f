package dev.accrete.lake;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** The Iceberg catalog. Every process opens it from the same properties. */
public final class Lake implements AutoCloseable {
    public static final String CATALOG = "lake";

    /** The namespace of Accrete's own tables. */
    public static final String OWN_NAMESPACE = "_accrete";

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);

    /** The drivers give their timeouts the same names, in different units. */
    private static final Map<String, TimeUnit> JDBC_TIMEOUT_UNITS =
            Map.of("postgresql", TimeUnit.SECONDS, "mysql", TimeUnit.MILLISECONDS);

    private final Catalog catalog;
    private final String warehouse;
    private final Map<TableName, Table> standIns;

    private Lake(Lake real, Map<TableName, Table> standIns) {
        catalog = real.catalog;
        warehouse = real.warehouse;
        this.standIns = standIns;
    }

    public Lake(Map<String, String> properties) {
        try {
            catalog = CatalogUtil.buildIcebergCatalog(CATALOG, properties, null);
        } catch (RuntimeException e) {
            throw AccreteException.from(e, "check clusters.catalog in accrete.yaml, and that the catalog is running")
                    .about("the Iceberg catalog");
        }
        warehouse = properties
                .getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "")
                .replaceFirst("/+$", "");
        standIns = Map.of();
    }

    /** The same catalog, but that it loads this table under that name. */
    public Lake with(TableName name, Table standIn) {
        return new Lake(this, Map.of(name, standIn));
    }

    /** A catalog's own properties, over default timeouts and a default for files that, unlike Iceberg's, needs no Hadoop. */
    public static Map<String, String> external(Map<String, String> properties) {
        if (!properties.containsKey("type") && !properties.containsKey(CatalogProperties.CATALOG_IMPL)) {
            throw AccreteException.usage("clusters.catalog has no type", "add type: rest, jdbc or glue");
        }
        Map<String, String> all = new HashMap<>(properties);
        boolean local = properties
                .getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "")
                .startsWith(LocalFileIO.SCHEME);
        all.putIfAbsent(
                CatalogProperties.FILE_IO_IMPL,
                local ? LocalFileIO.class.getName() : "org.apache.iceberg.aws.s3.S3FileIO");
        timeouts(properties.getOrDefault(CatalogProperties.URI, "")).forEach(all::putIfAbsent);
        return all;
    }

    /** The REST and JDBC clients would otherwise wait on a frozen catalog for minutes, or for ever. */
    private static Map<String, String> timeouts(String uri) {
        Map<String, String> timeouts = new HashMap<>();
        // Iceberg's AWS clients, for S3 and Glue.
        timeouts.put("http-client.apache.connection-timeout-ms", String.valueOf(CONNECT_TIMEOUT.toMillis()));
        timeouts.put("http-client.apache.socket-timeout-ms", String.valueOf(READ_TIMEOUT.toMillis()));
        if (!uri.startsWith("jdbc:")) {
            timeouts.put("rest.client.connection-timeout-ms", String.valueOf(CONNECT_TIMEOUT.toMillis()));
            timeouts.put("rest.client.socket-timeout-ms", String.valueOf(READ_TIMEOUT.toMillis()));
        }
        TimeUnit unit = JDBC_TIMEOUT_UNITS.get(uri.replaceFirst("^jdbc:(\\w+):.*", "$1"));
        Map.of("connectTimeout", CONNECT_TIMEOUT, "socketTimeout", READ_TIMEOUT).forEach((name, timeout) -> {
            // A driver may prefer a property to the user's own value in the address.
            if (unit != null && !uri.contains(name + "=")) {
                timeouts.put("jdbc." + name, String.valueOf(unit.convert(timeout)));
            }
        });
        return timeouts;
    }

    /** A JDBC catalog on SQLite, with its files in the same folder. Only one process may be the first to open it. */
    public static Map<String, String> embedded(Path folder) {
        return Map.of(
                CatalogProperties.CATALOG_IMPL,
                "org.apache.iceberg.jdbc.JdbcCatalog",
                CatalogProperties.URI,
                "jdbc:sqlite:" + embeddedDatabase(folder).toUri(),
                CatalogProperties.WAREHOUSE_LOCATION,
                LocalFileIO.SCHEME + embeddedWarehouse(folder),
                CatalogProperties.FILE_IO_IMPL,
                LocalFileIO.class.getName(),
                "jdbc.schema-version",
                "V1",
                "jdbc.journal_mode",
                "WAL",
                "jdbc.busy_timeout",
                "30000");
    }

    public static Path embeddedWarehouse(Path folder) {
        return folder.resolve("warehouse");
    }

    public static Path embeddedDatabase(Path folder) {
        return folder.resolve("catalog.db");
    }

    public Optional<Table> find(TableName name) {
        try {
            return Optional.of(load(name));
        } catch (NoSuchTableException e) {
            return Optional.empty();
        }
    }

    public Table load(TableName name) {
        Table standIn = standIns.get(name);
        return standIn != null ? standIn : FencedOperations.guard(catalog.loadTable(identifier(name)));
    }

    public List<TableName> tables() {
        return ((SupportsNamespaces) catalog)
                .listNamespaces().stream()
                        .flatMap(namespace -> catalog.listTables(namespace).stream())
                        .map(table -> new TableName(table.namespace().toString(), table.name()))
                        .toList();
    }

    public void rename(TableName from, TableName to) {
        ensureNamespace(to);
        catalog.renameTable(identifier(from), identifier(to));
    }

    /** With its files. */
    public void drop(TableName name) {
        catalog.dropTable(identifier(name), true);
    }

    /** A builder for a new table, in a folder that no name from a database can lead out of the warehouse. */
    Catalog.TableBuilder newTable(TableName name, Schema schema) {
        ensureNamespace(name);
        // A table that was renamed keeps its folder, so the name alone would not be unique.
        String folder = Names.portable(name.table()) + "-"
                + UUID.randomUUID().toString().substring(0, 8);
        Catalog.TableBuilder builder = catalog.buildTable(identifier(name), schema);
        // A REST catalog's warehouse can be a mere name, and it then chooses the place itself.
        return warehouse.contains("://")
                ? builder.withLocation(warehouse + "/" + Names.portable(name.database()) + "/" + folder)
                : builder;
    }

    private void ensureNamespace(TableName name) {
        Namespace namespace = Namespace.of(name.database());
        if (catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
            try {
                namespaces.createNamespace(namespace);
            } catch (RuntimeException e) {
                // Another table's step may have made it meanwhile, which each catalog reports in its own way.
                if (!namespaces.namespaceExists(namespace)) {
                    throw e;
                }
            }
        }
    }

    public static String metadataLocation(Table table) {
        return ((HasTableOperations) table).operations().current().metadataFileLocation();
    }

    private static TableIdentifier identifier(TableName name) {
        return TableIdentifier.of(Namespace.of(name.database()), name.table());
    }

    @Override
    public void close() {
        if (catalog instanceof Closeable closeable) {
            try {
                closeable.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
