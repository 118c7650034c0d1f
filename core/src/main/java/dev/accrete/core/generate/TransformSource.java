package dev.accrete.core.generate;

import static java.util.Objects.requireNonNull;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.JavaFile;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.TypeSpec;
import dev.accrete.core.rules.TableConfig;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.schema.Shape;
import dev.accrete.core.schema.TableId;
import dev.accrete.core.settings.ColumnSettings.Conversion;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import dev.accrete.core.types.LakeType;
import java.util.List;
import javax.lang.model.element.Modifier;
import org.jspecify.annotations.Nullable;

/** Writes a table's {@link Transform}. Names appear in string literals only. */
final class TransformSource {
    private TransformSource() {}

    static String write(TableConfig config, Shape shape, List<LakeColumn> columns, String fingerprint) {
        CodeBlock.Builder body =
                CodeBlock.builder().add("return new Object[] {\n").indent();
        for (LakeColumn column : columns) {
            String source = requireNonNull(column.source());
            CodeBlock value = conversion(
                    column.type().list() ? "item" : "row",
                    source,
                    column.type(),
                    config.sink().column(source).convert());
            if (column.type().list()) {
                String element = config.dialect()
                        .types()
                        .element(shape.column(source).orElseThrow().type())
                        .orElseThrow()
                        .type();
                value = CodeBlock.of("row.asList($S, $S, item -> $L)", source, element, value);
            }
            body.add("$L,\n", value);
        }
        TypeSpec transform = TypeSpec.classBuilder("TableTransform")
                .addModifiers(Modifier.PUBLIC, Modifier.FINAL)
                .addSuperinterface(Transform.class)
                .addMethod(method("schema")
                        .returns(String.class)
                        .addStatement("return $S", fingerprint)
                        .build())
                .addMethod(method("convert")
                        .returns(Object[].class)
                        .addParameter(SourceRow.class, "row")
                        .addCode(body.unindent().add("};\n").build())
                        .build())
                .build();
        TableId id = config.id();
        return JavaFile.builder("generated.table_" + id.folder().replaceAll("\\W", "_") + "_" + id.digest(), transform)
                .addFileComment("$L", Generator.NOTICE)
                .skipJavaLangImports(true)
                .indent("    ")
                .build()
                .toString();
    }

    private static MethodSpec.Builder method(String name) {
        return MethodSpec.methodBuilder(name).addAnnotation(Override.class).addModifiers(Modifier.PUBLIC);
    }

    private static CodeBlock conversion(String row, String source, LakeType type, @Nullable Conversion conversion) {
        String method = switch (type.kind()) {
            case BOOLEAN -> "asBoolean";
            case INT -> "asInt";
            case LONG -> "asLong";
            case FLOAT -> "asFloat";
            case DOUBLE -> "asDouble";
            case DECIMAL -> "asDecimal";
            case STRING -> "asString";
            case BINARY -> "asBinary";
            case DATE -> "asDate";
            case TIMESTAMP -> "asTimestamp";
            case TIMESTAMPTZ ->
                conversion == null
                        ? "asTimestamptz"
                        : conversion == Conversion.EPOCH_SECONDS ? "fromEpochSeconds" : "fromEpochMilliseconds";
        };
        return type.kind() == LakeType.Kind.DECIMAL
                ? CodeBlock.of("$L.$L($S, $L, $L)", row, method, source, type.precision(), type.scale())
                : CodeBlock.of("$L.$L($S)", row, method, source);
    }
}
