package dev.accrete.core.rules;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.core.Samples;
import dev.accrete.core.finding.Finding;
import dev.accrete.core.schema.Change;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The verdict for every pair of MySQL types. In a grid, a row is the type before and a column the type after, in the
 * same order: w is widen-type, n narrow-type, c change-type. Between two grids, every change is change-type.
 */
class TypePairsTest {
    private static final List<String> GRIDS = List.of(
            """
            . n w n w n w n w n  c c c c c | tinyint
            n . w w w w w w w c  c c c c c | tinyint unsigned
            n n . n w n w n w n  n n c c c | smallint
            n n n . w w w w w c  n n c c c | smallint unsigned
            n n n n . n w n w n  n n c n c | mediumint
            n n n n n . w w w c  n n c n c | mediumint unsigned
            n n n n n n . n w n  n n c n c | int
            n n n n n n n . w c  n n c n c | int unsigned
            n n n n n n n n . n  n n c n c | bigint
            n n n n n n n n n .  n n w n c | bigint unsigned
            n n c n c n c n c n  . c w c c | decimal(4,0)
            n n n n n n n n n n  n . n w c | decimal(6,2)
            n n n n n n n n n n  n n . n c | decimal(25,0)
            n n n n n n n n n n  n n n . c | decimal(8,2)
            n n n n n n n n n n  n n n n . | decimal(50,2)
            """,
            """
            . w n n n | float
            n . n n n | double
            w w . c n | float(7,2)
            n w n . n | double(12,2)
            w w n n . | float unsigned
            """,
            """
            . c c c | bit(1)
            n . w c | bit(4)
            n n . c | bit(8)
            n n n . | bit(12)
            """,
            """
            . w w w n n w w w w n  c c c c c | char(3)
            n . n w n n w w w w n  c c c c c | char(9)
            c c . w n n w w w w n  c c c c c | varchar(3)
            n c n . n n w w w w n  c c c c c | varchar(9)
            n c n w . w w w w w w  c c c c c | varchar(9) character set latin1
            n c n w n . w w w w n  c c c c c | varchar(9) character set utf8mb3
            n n n n n n . w w w n  c c c c c | tinytext
            n n n n n n n . w w n  c c c c c | text
            n n n n n n n n . w n  c c c c c | mediumtext
            n n n n n n n n n . n  c c c c c | longtext
            n n n n n n n n w w .  c c c c c | text character set latin1
            c c w w n n w w w w n  . w c c c | enum('a','b')
            c c w w n n w w w w n  n . c c c | enum('c','b','a')
            c c w w n n w w w w n  c c . c c | enum('A','B')
            c c w w n n w w w w n  c c c . c | set('a','b')
            n c n w n n w w w w n  c c c n . | set('b','c','a')
            """,
            """
            . c w w w w w w | binary(2)
            n . n w w w w w | binary(4)
            c c . w w w w w | varbinary(2)
            n c n . w w w w | varbinary(4)
            n n n n . w w w | tinyblob
            n n n n n . w w | blob
            n n n n n n . w | mediumblob
            n n n n n n n . | longblob
            """,
            ". w | time\nn . | time(3)",
            ". w | datetime\nn . | datetime(6)",
            ". w | timestamp\nn . | timestamp(6)",
            """
            . c c c c c c c | geometry
            w . c c c c c c | point
            w c . c c c c c | linestring
            w c c . c c c c | polygon
            w c c c . c c c | multipoint
            w c c c c . c c | multilinestring
            w c c c c c . c | multipolygon
            w c c c c c c . | geomcollection
            """,
            ". | date",
            ". | year",
            ". | json",
            ". | vector(3)");

    @Test
    void everyPairHasItsVerdict() {
        Map<String, Map<String, String>> expected = new LinkedHashMap<>();
        for (String grid : GRIDS) {
            List<String> types = grid.lines()
                    .map(line -> line.substring(line.indexOf('|') + 2))
                    .toList();
            grid.lines().forEach(line -> {
                String marks = line.substring(0, line.indexOf('|')).replace(" ", "");
                assertThat(marks).as(line).hasSize(types.size());
                expected.put(
                        line.substring(line.indexOf('|') + 2),
                        IntStream.range(0, types.size())
                                .boxed()
                                .collect(Collectors.toMap(types::get, i -> marks.substring(i, i + 1))));
            });
        }
        List<String> wrong = new ArrayList<>();
        expected.forEach((from, row) -> expected.keySet().forEach(to -> {
            String actual = mark(from, to);
            if (!actual.equals(row.getOrDefault(to, "c"))) {
                wrong.add(from + " to " + to + " is " + actual);
            }
        }));
        assertThat(expected).hasSizeGreaterThan(60);
        assertThat(wrong).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            decimal(6,2)            | decimal(7,4)                    | n
            decimal(6,2)            | decimal(10,4)                   | c
            decimal(6,3)            | decimal(12,2)                   | n
            decimal(6,2)            | decimal(8,2) unsigned           | n
            decimal(40,2)           | decimal(65,2)                   | w
            decimal(40,2)           | decimal(65,4)                   | c
            int(5) zerofill         | int unsigned                    | .
            tinyint(1)              | tinyint                         | .
            varchar(10)             | varchar(100) character set latin1 | n
            text character set utf8mb3 | text                         | w
            varchar(100)            | tinytext                        | n
            set('a','b')            | set('a','x','b')                | w
            enum('e','f')           | enum('é','e','f')               | c
            enum('e','f')           | enum('e','f','é')               | w
            enum('long label')      | varchar(3)                      | n
            """)
    void finePoints(String from, String to, String expected) {
        assertThat(mark(from, to)).isEqualTo(expected);
    }

    private static String mark(String from, String to) {
        List<Finding> findings = Classifier.classify(
                Samples.config(""),
                new Change(Samples.shape("id int!", "c " + from), Samples.shape("id int!", "c " + to), List.of()));
        return findings.isEmpty()
                ? "."
                : findings.stream()
                        .map(finding -> finding.rule().toString().substring(0, 1))
                        .collect(joining());
    }
}
