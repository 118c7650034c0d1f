package dev.accrete.core.event;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.accrete.core.text.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row's values as JSON, the same from the log and from a read of the source. */
public final class WireValues {
    private WireValues() {}

    public static String encode(Map<String, @Nullable Object> values) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = Json.MAPPER.createGenerator(text)) {
            write(json, values);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    public static Map<String, @Nullable Object> decode(String text) {
        try (JsonParser json = Json.MAPPER.createParser(text)) {
            json.nextToken();
            return read(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A value as text. The text is stored and hashed, so it must be the same on every Java version. */
    public static String text(Object value) {
        return value instanceof Double number ? NumberOutput.toString(number, true) : value.toString();
    }

    /** Parses a decimal and refuses an exponent, which no database prints and which could take hours to rescale. */
    public static BigDecimal decimal(String text) {
        if (text.indexOf('e') >= 0 || text.indexOf('E') >= 0) {
            throw new NumberFormatException("a decimal with an exponent");
        }
        return new BigDecimal(text);
    }

    static void write(JsonGenerator json, Map<String, @Nullable Object> values) throws IOException {
        json.writeStartObject();
        for (Map.Entry<String, @Nullable Object> entry : values.entrySet()) {
            json.writeFieldName(entry.getKey());
            Object value = entry.getValue();
            if (value instanceof Long number) {
                json.writeNumber(number);
            } else if (value instanceof Double number) {
                json.writeNumber(number);
            } else {
                json.writeString((String) value);
            }
        }
        json.writeEndObject();
    }

    static Map<String, @Nullable Object> read(JsonParser json) throws IOException {
        RowValues values = new RowValues(16);
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            switch (json.nextToken()) {
                case VALUE_NUMBER_INT -> values.add(name, json.getLongValue());
                case VALUE_NUMBER_FLOAT -> {
                    if (Double.isInfinite(json.getDoubleValue())) {
                        throw new IOException("column " + name + " has a number that no double holds");
                    }
                    values.add(name, json.getDoubleValue());
                }
                case VALUE_STRING -> values.add(name, json.getText());
                case VALUE_NULL -> values.add(name, null);
                default -> throw new IOException("column " + name + " has no plain value");
            }
        }
        return values;
    }
}
