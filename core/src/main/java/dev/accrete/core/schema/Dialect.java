package dev.accrete.core.schema;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.AccreteException;
import dev.accrete.core.connectors.DebeziumMySqlProfile;
import dev.accrete.core.connectors.DebeziumPostgresProfile;
import dev.accrete.core.connectors.MariaDbProfile;
import dev.accrete.core.connectors.MySqlProfile;
import dev.accrete.core.connectors.PostgresProfile;
import dev.accrete.core.connectors.TiDbProfile;
import dev.accrete.core.source.Profile;
import dev.accrete.core.source.Trait;
import dev.accrete.core.text.Names;
import dev.accrete.core.types.TypeSystem;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one list of the kinds of source. Only connectors name these constants; other code asks for a {@link Trait}.
 *
 * <p>A connector has a part in each of core, source, capture and gate. Core cannot link to the other three, so
 * {@link #part} finds them by name: {@code MySqlProfile} leads to {@code MySqlSourceConnector}, {@code
 * MySqlCaptureConnector} and {@code MySqlGateConnector}, each in its module's package {@code connectors}.
 */
@SuppressWarnings("ImmutableEnumChecker") // A profile has no state.
public enum Dialect {
    MYSQL(new MySqlProfile()),
    POSTGRES(new PostgresProfile()),
    TIDB(new TiDbProfile(), MYSQL),
    MARIADB(new MariaDbProfile()),
    DEBEZIUM_MYSQL(new DebeziumMySqlProfile(), MYSQL),
    DEBEZIUM_POSTGRES(new DebeziumPostgresProfile(), POSTGRES);

    private final Profile profile;
    private final @Nullable Dialect borrowedSql;

    Dialect(Profile profile) {
        this(profile, null);
    }

    Dialect(Profile profile, @Nullable Dialect borrowedSql) {
        this.profile = profile;
        this.borrowedSql = borrowedSql;
    }

    @JsonCreator
    public static Dialect parse(String label) {
        return Arrays.stream(values())
                .filter(dialect -> dialect.profile.aliases().stream().anyMatch(label::equalsIgnoreCase))
                .findFirst()
                .orElseGet(() -> Names.constant(Dialect.class, label));
    }

    /** The kinds that have SQL of their own, and so a scratch server for the check and the demo. */
    public static List<Dialect> withOwnSql() {
        return Arrays.stream(values()).map(Dialect::sql).distinct().toList();
    }

    /** The names of the databases that have this trait, for a message. */
    public static String productsWith(Trait trait) {
        return Arrays.stream(values())
                .filter(dialect -> dialect.has(trait))
                .map(Dialect::product)
                .collect(joining(" or "));
    }

    /** This connector's implementation of one module's interface. */
    public <T> T part(Class<T> type) {
        String name = type.getPackageName() + ".connectors."
                + profile.getClass().getSimpleName().replace(Profile.class.getSimpleName(), type.getSimpleName());
        try {
            return Class.forName(name, true, type.getClassLoader())
                    .asSubclass(type)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the " + this + " connector needs a public class " + name, e);
        }
    }

    public Profile profile() {
        return profile;
    }

    public boolean has(Trait trait) {
        return profile.traits().contains(trait);
    }

    public boolean logsOldRows() {
        return has(Trait.LOGS_OLD_ROWS);
    }

    public String product() {
        return profile.product();
    }

    public TypeSystem types() {
        return profile.types();
    }

    /** The kind whose scratch server runs this one's SQL: itself, unless the list names another. */
    public Dialect sql() {
        return requireNonNullElse(borrowedSql, this);
    }

    /** The kind that reads this one's changes from Debezium's topics. */
    public Dialect throughDebezium() {
        return Arrays.stream(values())
                .filter(kind -> kind.has(Trait.READS_DEBEZIUM) && kind.inUrl() == this)
                .findFirst()
                .orElseThrow(() -> AccreteException.usage(
                        "Debezium's topics can be read only for " + productsWith(Trait.READS_DEBEZIUM),
                        "let Accrete read the log of " + product() + " itself"));
    }

    /** The kind that a URL names for this one. Where the changes come from is not part of a server's address. */
    public Dialect inUrl() {
        return has(Trait.READS_DEBEZIUM) ? sql() : this;
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.label(this);
    }
}
