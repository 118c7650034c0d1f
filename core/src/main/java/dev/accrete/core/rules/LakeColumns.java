package dev.accrete.core.rules;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.LakeColumn;
import dev.accrete.core.settings.ColumnSettings;
import dev.accrete.core.settings.ColumnSettings.Conversion;
import dev.accrete.core.types.LakeType;
import dev.accrete.core.types.LakeType.Kind;

/** Maps a source column to its lake column, with the settings in sink.yaml applied. */
public final class LakeColumns {
    private LakeColumns() {}

    public static LakeColumn of(TableConfig config, Column column, boolean inKey) {
        ColumnSettings settings = config.sink().column(column.name());
        String name = config.sink().lakeName(column.name());
        LakeType natural = config.dialect()
                .types()
                .lakeType(column.type())
                .orElseThrow(() -> AccreteException.usage(
                        config.label() + "." + column.name() + ": Accrete cannot copy the type " + column.type(),
                        "correct it in schema.yaml, or exclude the column in " + config.sinkFile()));
        if (settings.mask() != null) {
            LakeType type = settings.mask() == ColumnSettings.Mask.HASH ? LakeType.of(Kind.STRING) : natural;
            return new LakeColumn(name, type, inKey, column.name(), LakeColumn.MASK + settings.mask());
        }
        Conversion conversion = settings.convert();
        if (conversion == Conversion.LIST) {
            LakeType list = config.dialect()
                    .types()
                    .element(column.type())
                    .filter(element -> !inKey)
                    .orElseThrow(() -> misfit(config, column, "convert: list needs an array that is not in the key"))
                    .lakeType()
                    .asList();
            return new LakeColumn(name, list, false, column.name(), null);
        }
        if (conversion != null) {
            boolean whole = natural.isExactNumber() && natural.scale() == 0;
            if (conversion != Conversion.STRING && !whole) {
                throw misfit(config, column, "convert: " + conversion + " needs an integer");
            }
            if (conversion == Conversion.BOOLEAN && inKey) {
                throw misfit(config, column, "convert: boolean would give different rows the same key");
            }
            Kind kind = switch (conversion) {
                case EPOCH_SECONDS, EPOCH_MILLISECONDS -> Kind.TIMESTAMPTZ;
                case BOOLEAN -> Kind.BOOLEAN;
                case STRING, LIST -> Kind.STRING;
            };
            return new LakeColumn(
                    name,
                    LakeType.of(kind),
                    inKey,
                    column.name(),
                    kind == Kind.TIMESTAMPTZ ? conversion.toString() : null);
        }
        LakeType type = requireNonNullElse(settings.type(), natural);
        boolean related = type.kind() == Kind.STRING
                || natural.promotesTo(type)
                || (natural.isExactNumber() && type.isExactNumber())
                || (natural.kind() == Kind.TIMESTAMP && type.kind() == Kind.TIMESTAMPTZ)
                || (natural.kind() == Kind.TIMESTAMPTZ && type.kind() == Kind.TIMESTAMP);
        if (!related || type.list()) {
            throw misfit(config, column, "type: " + type + " cannot hold its values");
        }
        // Values that did not fit are null for good, so even a wider type later needs a rebuild.
        boolean lossy = type.isExactNumber() && !natural.promotesTo(type);
        return new LakeColumn(name, type, inKey, column.name(), lossy ? "as-" + type : null);
    }

    private static AccreteException misfit(TableConfig config, Column column, String why) {
        return AccreteException.usage(
                config.sinkFile() + ": column " + column.name() + " is " + column.type() + ", and " + why,
                "change or remove that setting; docs/settings.md lists what each type can become");
    }
}
