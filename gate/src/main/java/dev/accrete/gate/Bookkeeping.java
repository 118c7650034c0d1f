package dev.accrete.gate;

import dev.accrete.core.schema.TableName;
import java.util.Locale;
import java.util.Set;

/** The tables in which migration tools note what they have run. */
final class Bookkeeping {
    private static final Set<String> TABLES = Set.of(
            "__diesel_schema_migrations",
            "__drizzle_migrations",
            "__efmigrationshistory",
            "_prisma_migrations",
            "_sqlx_migrations",
            "alembic_version",
            "ar_internal_metadata",
            "atlas_schema_revisions",
            "databasechangelog",
            "databasechangeloglock",
            "django_migrations",
            "doctrine_migration_versions",
            "flyway_schema_history",
            "goose_db_version",
            "gorp_migrations",
            "knex_migrations",
            "knex_migrations_lock",
            "migrations",
            "phinxlog",
            "schema_migrations",
            "schema_version",
            "sequelizemeta",
            "typeorm_metadata");

    private Bookkeeping() {}

    static boolean has(TableName table) {
        return TABLES.contains(table.table().toLowerCase(Locale.ROOT));
    }
}
