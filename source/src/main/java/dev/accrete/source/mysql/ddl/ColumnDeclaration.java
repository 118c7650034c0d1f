package dev.accrete.source.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.mysql.CharacterSets;
import dev.accrete.core.mysql.MySqlType;
import dev.accrete.core.schema.Column;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.ColumnAttributeContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldDefinitionContext;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column as CREATE TABLE or ALTER TABLE declares it.
 *
 * @param fill what existing rows get in the column, if it is new
 */
record ColumnDeclaration(Column column, Fill fill, boolean primary, boolean unique) {
    enum Fill {
        NULL,
        /** A literal, or the zero value of the type. */
        CONSTANT,
        /** Perhaps another value for each row. */
        COMPUTED
    }

    /** @param converted the character set of a CONVERT TO in the same statement, which overrules the column's own */
    static ColumnDeclaration of(
            StatementSyntax syntax,
            String name,
            FieldDefinitionContext field,
            String tableCharacterSet,
            @Nullable String converted) {
        Optional<String> own = TypeDeclarations.characterSet(syntax, field.dataType())
                .or(() -> Stream.concat(
                                Stream.of(field.collate()),
                                field.columnAttribute().stream().map(ColumnAttributeContext::collate))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .map(collate -> syntax.name(collate.collationName()))
                        .filter(CharacterSets::isTiedToOne)
                        .map(CharacterSets::ofCollation));
        String characterSet = own.filter(named -> converted == null || named.equals(CharacterSets.BINARY))
                .orElse(requireNonNullElse(converted, tableCharacterSet));
        MySqlType type = TypeDeclarations.of(syntax, field.dataType(), characterSet);

        if (converted != null
                && own.isPresent()
                && (type instanceof MySqlType.Blob || type instanceof MySqlType.Text)) {
            throw new IllegalArgumentException(
                    "beside CONVERT TO, the size of a TEXT with a character set of its own cannot be told");
        }

        boolean identity = field.dataType().SERIAL_SYMBOL() != null;
        boolean unique = identity;
        boolean generated = field.exprWithParentheses() != null;
        boolean oldStyleTimestamp = isTimestamp(type)
                && !syntax.statement().explicitTimestampDefaults()
                && !(generated && syntax.known().isMariaDb());
        boolean nullable = !identity && !oldStyleTimestamp;
        Fill fill = Fill.NULL;
        boolean primary = false;
        boolean invisible = false;
        String comment = null;
        for (ColumnAttributeContext attribute : field.columnAttribute()) {
            if (attribute.nullLiteral() != null) {
                nullable = attribute.NOT_SYMBOL() == null;
            } else if (attribute.AUTO_INCREMENT_SYMBOL() != null || attribute.SERIAL_SYMBOL() != null) {
                identity = true;
                nullable = false;
                unique |= attribute.SERIAL_SYMBOL() != null;
            } else if (attribute.DEFAULT_SYMBOL() != null) {
                fill = fillOf(attribute);
            } else if (attribute.UNIQUE_SYMBOL() != null) {
                unique = true;
            } else if (attribute.KEY_SYMBOL() != null) {
                primary = true;
            } else if (attribute.visibility() != null) {
                invisible = attribute.visibility().INVISIBLE_SYMBOL() != null;
            } else if (attribute.COMMENT_SYMBOL() != null) {
                List<String> parts = StatementSyntax.all(attribute, MySqlParser.TextStringLiteralContext.class)
                        .map(syntax::text)
                        .toList();
                comment = parts.isEmpty() ? attribute.textLiteral().getText() : String.join("", parts);
            }
        }
        String expression = generated ? syntax.expression(field.exprWithParentheses()) : null;
        Column column = new Column(
                name,
                type.sql(),
                nullable,
                identity,
                expression,
                comment == null || comment.isEmpty() ? null : comment,
                generated && field.STORED_SYMBOL() == null,
                invisible);
        if (identity || generated) {
            fill = Fill.COMPUTED;
        } else if (fill == Fill.NULL && !nullable) {
            // A TIMESTAMP may get the current time without being asked.
            fill = isTimestamp(type) ? Fill.COMPUTED : Fill.CONSTANT;
        }
        return new ColumnDeclaration(column, fill, primary, unique);
    }

    private static Fill fillOf(ColumnAttributeContext withDefault) {
        if (withDefault.getChild(1).getText().equalsIgnoreCase("null")) {
            return Fill.NULL;
        }
        MySqlParser.NowOrSignedLiteralContext value = withDefault.nowOrSignedLiteral();
        return value != null && value.signedLiteralOrNull() != null ? Fill.CONSTANT : Fill.COMPUTED;
    }

    private static boolean isTimestamp(MySqlType type) {
        return type instanceof MySqlType.Temporal temporal && temporal.clock() == MySqlType.Clock.TIMESTAMP;
    }
}
