package dev.accrete.core.generate;

import static dev.accrete.core.generate.SqlSource.lines;
import static java.util.stream.Collectors.joining;

import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.TableDefinition;
import java.util.List;

/** Writes the SQL of a table with no key, in which a row is known only by its values and equal rows are counted. */
final class BagSql {
    private BagSql() {}

    static String merge(TableDefinition base) {
        List<String> names = names(base);
        List<String> all =
                SqlSource.quoted(base.withKept().stream().map(LakeColumn::name).toList());
        return """
                -- `added` has the rows that the events after the watermark wrote, and `removed` those that they replaced or deleted.
                -- All rows that equal a removed one are deleted, and as many as remain of them are inserted again.
                WITH equal AS (
                  SELECT
                %1$s
                  FROM %2$s AS base
                  LEFT SEMI JOIN removed ON
                %3$s
                )
                MERGE INTO %2$s AS base
                USING (
                  SELECT DISTINCT *, struct(*) AS _accrete_equal FROM removed
                  UNION ALL
                  SELECT *, NULL FROM (
                    (SELECT * FROM equal UNION ALL SELECT * FROM added) EXCEPT ALL SELECT * FROM removed
                  )
                ) AS latest
                ON latest._accrete_equal = struct(
                %4$s
                )
                WHEN MATCHED THEN DELETE
                WHEN NOT MATCHED AND latest._accrete_equal IS NULL THEN INSERT (
                %5$s
                ) VALUES (
                %6$s
                )
                """.formatted(
                        lines(names, name -> "  " + name),
                        base.name().quoted(),
                        equal(names, "base", "removed"),
                        lines(names, name -> "base." + name),
                        lines(all, name -> name),
                        lines(all, name -> names.contains(name) ? "latest." + name : "NULL"));
    }

    static String publish(TableDefinition base) {
        return """
                -- The table's whole content: `staged`, the rows read from the source, with those `added` and `removed` since.
                WITH rows AS (SELECT * FROM staged UNION ALL SELECT * FROM added)
                SELECT * FROM rows LEFT ANTI JOIN removed ON
                %1$s
                UNION ALL (
                SELECT * FROM rows LEFT SEMI JOIN removed ON
                %1$s
                EXCEPT ALL SELECT * FROM removed
                )
                """.formatted(equal(names(base), "rows", "removed"));
    }

    private static List<String> names(TableDefinition base) {
        return SqlSource.quoted(base.columns().stream().map(LakeColumn::name).toList());
    }

    private static String equal(List<String> names, String left, String right) {
        return names.stream()
                .map(name -> "    " + left + "." + name + " <=> " + right + "." + name)
                .collect(joining(" AND\n"));
    }
}
