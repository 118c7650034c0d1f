package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.text.Names;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which tables are onboarded by themselves. Each entry is [source:]database.table, and one with no source is for all.
 *
 * @param offboarded names, and not patterns
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Follow(List<String> tables, List<String> except, List<String> offboarded) {
    public static final Follow NONE = new Follow(List.of(), List.of(), List.of());

    private static final Pattern WITH_SOURCE = Pattern.compile(Settings.SOURCE_NAME + ":.*", Pattern.DOTALL);

    /** The copies that gh-ost, pt-online-schema-change, Spirit and LHM work on. */
    private static final Pattern SHADOW = Pattern.compile("_.+_(gho|ghc|ghk|del|new|old|chkpnt)|lhm[an]_.+");

    public Follow {
        tables = checked(tables);
        except = checked(except);
        offboarded = checked(offboarded);
    }

    private static List<String> checked(List<String> entries) {
        List<String> all = List.copyOf(requireNonNullElse(entries, List.of()));
        all.stream().filter(entry -> !entry.matches("(?s)(.*:)?(\\*|.+\\..+)")).forEach(entry -> {
            throw AccreteException.usage(
                    "'" + entry + "' is not a pattern of tables",
                    "write [source:]database.table, with * for any text: shop.orders, 'shop.*' or 'tenant_*.*'");
        });
        return all;
    }

    void requireSources(Set<String> sources) {
        Stream.concat(tables.stream(), except.stream())
                .filter(entry -> WITH_SOURCE.matcher(entry).matches()
                        && !sources.contains(entry.substring(0, entry.indexOf(':'))))
                .forEach(entry -> {
                    throw AccreteException.usage(
                            "'" + entry + "' names no source of the project",
                            "start it with one of: " + String.join(": ", sources) + ":");
                });
    }

    /** Whether the table is only a migration tool's working copy. pg_repack keeps its own in a schema. */
    public static boolean isShadow(TableName table) {
        return SHADOW.matcher(table.table()).matches() || table.database().equals("repack");
    }

    public boolean reaches(String source) {
        return !within(source, tables).isEmpty();
    }

    /** Which of a source's tables are to be onboarded. */
    public Predicate<TableName> wanted(String source) {
        return matching(source, tables).and(keptOut(source).negate());
    }

    /** Which are never to be. */
    public Predicate<TableName> keptOut(String source) {
        Set<String> gone = Set.copyOf(within(source, offboarded));
        return matching(source, except).or(Follow::isShadow).or(table -> gone.contains(table.toString()));
    }

    private static Predicate<TableName> matching(String source, List<String> entries) {
        List<Pattern> patterns = within(source, entries).stream()
                .map(name -> Names.glob(name, 0))
                .toList();
        return table -> patterns.stream()
                .anyMatch(pattern -> pattern.matcher(table.toString()).matches());
    }

    private static List<String> within(String source, List<String> entries) {
        return entries.stream()
                .filter(entry -> entry.startsWith(source + ":")
                        || !WITH_SOURCE.matcher(entry).matches())
                .map(entry -> entry.startsWith(source + ":") ? entry.substring(source.length() + 1) : entry)
                .toList();
    }

    public Follow adding(List<String> more, List<String> exceptions) {
        return new Follow(joined(tables, more), joined(except, exceptions), offboarded);
    }

    /** A copy that has this table onboarded whenever it appears, unless it is kept out, or its name would be a pattern. */
    public Follow awaiting(TableId table) {
        return matching(table.source(), tables).or(keptOut(table.source())).test(table.name())
                        || table.toString().contains("*")
                ? this
                : adding(List.of(table.toString()), List.of());
    }

    /** A copy that does not bring these tables back. */
    public Follow leaving(Collection<TableId> left) {
        List<String> names = left.stream()
                .filter(table -> wanted(table.source()).test(table.name()))
                .map(TableId::toString)
                .toList();
        return new Follow(tables, except, joined(offboarded, names));
    }

    /** A copy for when a person has onboarded these tables again. */
    public Follow returning(Collection<TableId> back) {
        return new Follow(
                tables,
                except,
                offboarded.stream()
                        .filter(name -> back.stream()
                                .noneMatch(table -> within(table.source(), List.of(name))
                                        .contains(table.name().toString())))
                        .toList());
    }

    private static List<String> joined(List<String> some, List<String> more) {
        return Stream.concat(some.stream(), more.stream()).distinct().toList();
    }
}
