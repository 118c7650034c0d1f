package dev.accrete.lake;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Iceberg catalog. Every process opens it from the same properties. */
public final class Lake implements AutoCloseable {
    public static final String CATALOG = "lake";

    /** The namespace of Accrete's own tables. */
    public static final String OWN_NAMESPACE = "_accrete";

    private static final Logger LOG = LoggerFactory.getLogger(Lake.class);

    private final Catalog catalog;
    private final String warehouse;

    /** Iceberg purges on its worker pool, and its client for Azure deletes in bulk on the same pool, which then waits for itself. */
    private final boolean mayPurge;

    private final Map<TableName, Table> standIns;

    private Lake(Lake real, Map<TableName, Table> standIns) {
        catalog = real.catalog;
        warehouse = real.warehouse;
        mayPurge = real.mayPurge;
        this.standIns = standIns;
    }

    public Lake(Map<String, String> properties) {
        try {
            registerDrivers(properties);
            catalog = CatalogUtil.buildIcebergCatalog(CATALOG, properties, null);
            ExternalCatalog.requireUsable(catalog);
        } catch (RuntimeException e) {
            throw AccreteException.from(e, "check clusters.catalog in accrete.yaml, and that the catalog is running")
                    .about("the Iceberg catalog");
        }
        warehouse = properties
                .getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "")
                .replaceFirst("/+$", "");
        mayPurge = !properties.getOrDefault(CatalogProperties.FILE_IO_IMPL, "").endsWith(".ADLSFileIO");
        standIns = Map.of();
    }

    /** A JVM looks for JDBC drivers only once, so on a cluster it would know those of the first job alone. */
    private static void registerDrivers(Map<String, String> properties) {
        if (properties.getOrDefault(CatalogProperties.URI, "").startsWith("jdbc:")) {
            ServiceLoader.load(Driver.class, Lake.class.getClassLoader())
                    .forEach(driver -> LOG.debug("loaded {}", driver.getClass().getName()));
        }
    }

    /** The same catalog, but that it loads this table under that name. */
    public Lake with(TableName name, Table standIn) {
        return new Lake(this, Map.of(name, standIn));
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

    /** Those of every namespace that the account may list. */
    public List<TableName> tables() {
        return ((SupportsNamespaces) catalog)
                .listNamespaces().stream()
                        .flatMap(this::tablesIn)
                        .map(table -> new TableName(table.namespace().toString(), table.name()))
                        .toList();
    }

    private Stream<TableIdentifier> tablesIn(Namespace namespace) {
        return unlessRefused(namespace, () -> catalog.listTables(namespace)).orElse(List.of()).stream();
    }

    /**
     * Empty for a table or namespace that is someone else's. Each catalog has its own way to say so, so a failure counts as a
     * refusal if it comes twice, while the catalog answers another request.
     */
    public <T> Optional<T> unlessRefused(Object name, Supplier<T> read) {
        for (int attempt = 1; ; attempt++) {
            try {
                return Optional.of(read.get());
            } catch (AccreteException ofALaterRelease) {
                throw ofALaterRelease;
            } catch (RuntimeException e) {
                ((SupportsNamespaces) catalog).listNamespaces();
                if (attempt == 2) {
                    LOG.warn("passing over {}, which cannot be read: {}", name, e.toString());
                    return Optional.empty();
                }
            }
        }
    }

    public void rename(TableName from, TableName to) {
        ensureNamespace(to);
        catalog.renameTable(identifier(from), identifier(to));
    }

    /** With its files. */
    public void drop(TableName name) {
        if (mayPurge) {
            try {
                catalog.dropTable(identifier(name), true);
                return;
            } catch (ForbiddenException refused) {
                // Polaris by default deletes no files itself.
                LOG.debug("the catalog does not purge {}", name, refused);
            }
        }
        find(name).ifPresent(table -> {
            TableMetadata metadata = ((HasTableOperations) table).operations().current();
            catalog.dropTable(identifier(name), false);
            CatalogUtil.dropTableData(new OneFileAtATime(table.io()), metadata);
        });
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

    boolean hasNamespace(String name) {
        return ((SupportsNamespaces) catalog).namespaceExists(Namespace.of(name));
    }

    /** It must be empty. */
    void dropNamespace(String name) {
        ((SupportsNamespaces) catalog).dropNamespace(Namespace.of(name));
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
