package dev.accrete.core.text;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.AccreteException;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A length of time as settings write it: 30s, 15m, 12h, 7d. */
public record Span(Duration duration) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,6}) ?([smhd])");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Span parse(String text) {
        Matcher matcher = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!matcher.matches() || Long.parseLong(matcher.group(1)) == 0) {
            throw AccreteException.usage("'" + text + "' is not a length of time", "write it like 30s, 15m, 12h or 7d");
        }
        long number = Long.parseLong(matcher.group(1));
        return new Span(
                switch (matcher.group(2)) {
                    case "s" -> Duration.ofSeconds(number);
                    case "m" -> Duration.ofMinutes(number);
                    case "h" -> Duration.ofHours(number);
                    default -> Duration.ofDays(number);
                });
    }

    /** The shorter of this span and {@code limit} divided by {@code parts}, but at least a second. */
    public Span atMost(Span limit, int parts) {
        return new Span(
                Duration.ofSeconds(Math.max(1, Math.min(duration.toSeconds(), limit.duration.toSeconds() / parts))));
    }

    /** Spells a duration, rounded down to the unit that a person would use for an age or an estimate. */
    public static String roughly(Duration duration) {
        if (duration.toMinutes() < 2) {
            return Math.max(0, duration.toSeconds()) + "s";
        }
        if (duration.toHours() < 2) {
            return duration.toMinutes() + "m";
        }
        return duration.toDays() < 2 ? duration.toHours() + "h" : duration.toDays() + "d";
    }

    @JsonValue
    @Override
    public String toString() {
        long seconds = duration.toSeconds();
        if (seconds % 86_400 == 0) {
            return duration.toDays() + "d";
        }
        if (seconds % 3_600 == 0) {
            return duration.toHours() + "h";
        }
        return seconds % 60 == 0 ? duration.toMinutes() + "m" : seconds + "s";
    }
}
