package dev.accrete.core.settings;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Names;
import dev.accrete.core.types.LakeType;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry under {@code columns} in sink.yaml. */
public record ColumnSettings(
        @Nullable String rename,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean exclude,
        @Nullable LakeType type,
        @Nullable Conversion convert,
        @JsonDeserialize(using = MaskReader.class) @Nullable Mask mask) {
    public static final ColumnSettings NONE = new ColumnSettings(null, false, null, null, null);

    public enum Conversion {
        EPOCH_SECONDS,
        EPOCH_MILLISECONDS,
        BOOLEAN,
        STRING,
        LIST;

        @JsonCreator
        public static Conversion parse(String label) {
            return Names.constant(Conversion.class, label);
        }

        @JsonValue
        @Override
        public String toString() {
            return Names.label(this);
        }
    }

    public enum Mask {
        NULL,
        HASH;

        @JsonValue
        @Override
        public String toString() {
            return Names.label(this);
        }
    }

    public ColumnSettings {
        if (Stream.of(exclude ? "exclude" : null, type, convert, mask)
                        .filter(Objects::nonNull)
                        .count()
                > 1) {
            throw AccreteException.usage("exclude, type, convert and mask cannot be combined", "keep one of them");
        }
        if (rename != null && rename.isBlank()) {
            throw AccreteException.usage("rename is empty", "give the column's name in the lake");
        }
    }

    public Treatment treatment() {
        if (mask != null) {
            return mask == Mask.HASH ? Treatment.HASH : Treatment.NULL;
        }
        return exclude ? Treatment.EXCLUDE : Treatment.CLEAR;
    }

    /** YAML reads {@code mask: null} as no value, which must not come out as no mask. */
    public static final class MaskReader extends JsonDeserializer<Mask> {
        @Override
        public Mask deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return Names.constant(Mask.class, parser.getText());
        }

        @Override
        public Mask getNullValue(DeserializationContext context) {
            return Mask.NULL;
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return null;
        }
    }
}
