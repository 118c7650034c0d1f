package dev.accrete.core.text;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A short cut to {@link YamlWriter}'s text for a document of short, printable values. The library's emitter would be half of
 * the time that checking thousands of tables takes. It still spells every value but the plainest.
 */
final class PlainYaml {
    private static final Set<String> NOT_TEXT = Set.of("y", "n", "yes", "no", "on", "off", "true", "false", "null");
    private static final int LONGEST = 100;
    private static final int MOST_SPELLINGS = 10_000;
    private static final Map<Scalar, String> SPELLINGS = new ConcurrentHashMap<>();

    private final StringBuilder text = new StringBuilder();
    private boolean plain = true;

    private record Scalar(String value, boolean inFlow) {}

    private PlainYaml() {}

    /** Empty if the document needs the library. */
    static Optional<String> of(Object document) {
        if (!(document instanceof Map<?, ?> settings) || settings.isEmpty()) {
            return Optional.empty();
        }
        PlainYaml yaml = new PlainYaml();
        yaml.block(settings, "");
        return yaml.plain ? Optional.of(yaml.text.toString()) : Optional.empty();
    }

    private void block(Map<?, ?> settings, String indent) {
        settings.forEach((name, value) -> {
            text.append(indent);
            key(name);
            if (value instanceof Map<?, ?> nested && !nested.isEmpty()) {
                text.append('\n');
                block(nested, indent + "  ");
            } else if (value instanceof List<?> items
                    && items.stream().anyMatch(item -> item instanceof Map || item instanceof List)) {
                text.append('\n');
                for (Object item : items) {
                    text.append(indent).append("  - ");
                    flow(item, false);
                    text.append('\n');
                }
            } else {
                text.append(' ');
                flow(value, false);
                text.append('\n');
            }
        });
    }

    private void flow(@Nullable Object value, boolean inFlow) {
        String comma = "";
        if (value instanceof Map<?, ?> settings) {
            text.append('{');
            for (Map.Entry<?, ?> setting : settings.entrySet()) {
                text.append(comma);
                key(setting.getKey());
                text.append(' ');
                flow(setting.getValue(), true);
                comma = ", ";
            }
            text.append('}');
        } else if (value instanceof List<?> items) {
            text.append('[');
            for (Object item : items) {
                plain &= !(item instanceof Map || item instanceof List);
                text.append(comma);
                flow(item, true);
                comma = ", ";
            }
            text.append(']');
        } else if (value instanceof String scalar && isPrintable(scalar)) {
            text.append(isWord(scalar) ? scalar : spelled(new Scalar(scalar, inFlow)));
        } else {
            plain &= value instanceof Integer || value instanceof Long || value instanceof Boolean;
            text.append(value);
        }
    }

    private void key(@Nullable Object name) {
        plain &= name instanceof String word && isWord(word);
        text.append(name).append(':');
    }

    private static String spelled(Scalar scalar) {
        if (SPELLINGS.size() > MOST_SPELLINGS) {
            SPELLINGS.clear();
        }
        return SPELLINGS.computeIfAbsent(
                scalar,
                unknown -> scalar.inFlow
                        ? YamlWriter.text(YamlWriter.node(List.of(scalar.value)))
                                .replaceAll("^\\[|]\n$", "")
                        : YamlWriter.text(YamlWriter.node(Map.of("k", scalar.value)))
                                .substring("k: ".length())
                                .stripTrailing());
    }

    private static boolean isPrintable(String value) {
        for (int i = 0; i < value.length(); i++) {
            if (value.charAt(i) < ' ' || value.charAt(i) > '~') {
                return false;
            }
        }
        return value.length() <= LONGEST;
    }

    /** Whether it needs no quotes anywhere: it starts with a letter or _, and has digits, dots and dashes besides. */
    private static boolean isWord(String value) {
        for (int i = 0; i < value.length(); i++) {
            char next = value.charAt(i);
            boolean letter = (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z') || next == '_';
            if (!letter && (i == 0 || !((next >= '0' && next <= '9') || next == '.' || next == '-'))) {
                return false;
            }
        }
        return !value.isEmpty()
                && value.length() <= LONGEST
                && (value.length() > 5 || !NOT_TEXT.contains(value.toLowerCase(Locale.ROOT)));
    }
}
