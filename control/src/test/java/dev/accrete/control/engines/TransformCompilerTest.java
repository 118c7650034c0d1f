package dev.accrete.control.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.Dialect;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Sensitive;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.transform.CompiledTransform;
import dev.accrete.core.transform.SourceRow;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TransformCompilerTest {
    @Test
    void namesFromADatabaseStayTextInGeneratedJava() {
        List<String> names = List.of("id", "\"); System.exit(1); //", "\\u0022", "*/", "$L $S", "line\nbreak", "数量");
        TableId id = new TableId("main", new TableName("*/ class", "\\u000a int"));
        Shape shape = Shape.of(
                names.stream().map(name -> new Column(name, "int", false)).toList(), List.of("id"));
        ProjectTable table = new ProjectTable(
                new TableConfig(id, "t", Dialect.MYSQL, Sink.NONE, Sensitive.NONE),
                Contract.first(Dialect.MYSQL, id.name(), shape),
                Settings.Topics.DEFAULT);
        Map<String, Object> row =
                names.stream().collect(Collectors.toMap(name -> name, name -> (long) names.indexOf(name)));
        assertThat(new TransformCompiler().of(table.files().transform()).load().convert(new SourceRow(row)))
                .containsExactly(0, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void aTextThatDoesNotCompileFailsAlone() {
        String typeError = "package b; class TableTransform { int n = \"text\"; }";
        TransformCompiler.Batch batch =
                new TransformCompiler().compile(List.of(source("a"), typeError, "not Java", source("c")));
        assertThat(batch.compiled()).containsOnlyKeys(source("a"), source("c"));
        assertThatThrownBy(() -> batch.of(typeError)).hasMessageContainingAll("does not compile", "incompatible types");
    }

    @Test
    void theTextsUsedLastAreKept() {
        TransformCompiler compiler = new TransformCompiler(2);
        CompiledTransform a = compiler.of(source("a"));
        CompiledTransform b = compiler.of(source("b"));
        assertThat(compiler.of(source("a"))).isSameAs(a);
        compiler.of(source("c"));
        assertThat(compiler.of(source("a"))).isSameAs(a);
        assertThat(compiler.of(source("b"))).isEqualTo(b).isNotSameAs(b);
    }

    @Test
    void aBatchMayBeLargerThanTheCache() {
        List<String> sources = List.of(source("a"), source("b"), source("c"));
        assertThat(new TransformCompiler(1).compile(sources).compiled()).containsOnlyKeys(sources);
    }

    private static String source(String packageName) {
        return "package " + packageName + "; class TableTransform {}";
    }
}
