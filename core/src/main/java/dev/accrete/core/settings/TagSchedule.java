package dev.accrete.core.settings;

import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.core.text.Span;
import dev.accrete.core.text.YamlReader;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One item of `tags` in accrete.yaml.
 *
 * @param name has {date} in it, and {time} too if there are several a day
 * @param every counted on the zone's clock from its midnight
 */
public record TagSchedule(
        List<String> tables,
        String name,
        Span every,
        String zone,
        @Nullable Span keepFor) {
    /** A tag that could not be made within this time is left out, since its name would mislead. */
    public static final Duration LATEST = Duration.ofMinutes(15);

    private static final Duration DAY = Duration.ofDays(1);
    private static final Pattern NAME = Pattern.compile("(?i)(?!main$|accrete_)[a-z][\\w.-]{0,99}");

    public TagSchedule {
        tables = List.copyOf(YamlReader.required(tables, "tables"));
        every = requireNonNullElse(every, new Span(DAY));
        zone = requireNonNullElse(zone, "UTC");
        long seconds = every.duration().toSeconds();
        if (DAY.toSeconds() % seconds != 0 || seconds % 60 != 0) {
            throw AccreteException.usage("every is " + every, "use minutes or hours that a day divides into, or 1d");
        }
        if (!YamlReader.required(name, "name").contains("{date}")
                || !(every.duration().equals(DAY) || name.contains("{time}"))) {
            throw AccreteException.usage(
                    "the name " + name + " would be the same for several tags",
                    "put {date} in it, and {time} too if there are several a day");
        }
        checkName(spelled(name, LocalDateTime.of(2000, 1, 1, 0, 0)));
        try {
            zone = ZoneId.of(zone).getId();
        } catch (DateTimeException e) {
            throw AccreteException.usage("'" + zone + "' is not a time zone", "write it like UTC or Europe/Berlin");
        }
    }

    public static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw AccreteException.usage(
                    "'" + name + "' cannot name a tag",
                    "use up to 100 letters, digits and _ . -, starting with a letter. main and accrete_... are taken");
        }
    }

    /** The name of the tag that is to be made now, if its time has just passed. */
    public Optional<String> dueAt(Instant now) {
        LocalDateTime local = LocalDateTime.ofInstant(now, ZoneId.of(zone));
        long past = local.toLocalTime().toSecondOfDay() % every.duration().toSeconds();
        LocalDateTime due = local.withNano(0).minusSeconds(past);
        // Where summer time skips that hour, the tag is due when the clock has jumped.
        return Duration.between(due.atZone(ZoneId.of(zone)).toInstant(), now).compareTo(LATEST) < 0
                ? Optional.of(spelled(name, due))
                : Optional.empty();
    }

    private static String spelled(String pattern, LocalDateTime time) {
        return pattern.replace("{date}", DateTimeFormatter.BASIC_ISO_DATE.format(time))
                .replace(
                        "{time}",
                        DateTimeFormatter.ofPattern("HHmm", Locale.ROOT).format(time));
    }
}
