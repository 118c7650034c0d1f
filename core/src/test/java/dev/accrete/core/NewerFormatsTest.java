package dev.accrete.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.accrete.core.event.JournalEntry;
import dev.accrete.core.event.RowEvent;
import dev.accrete.core.schema.Contract;
import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.settings.Settings;
import dev.accrete.core.settings.Sink;
import dev.accrete.core.text.YamlReader;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each newer format here is also one that today's records cannot hold. */
class NewerFormatsTest {
    private static void assertRefused(ThrowingCallable read, String message) {
        assertThatExceptionOfType(AccreteException.class)
                .isThrownBy(read)
                .withMessage(message)
                .satisfies(refusal -> assertThat(refusal.help()).startsWith("upgrade Accrete"));
    }

    @ParameterizedTest
    @ValueSource(classes = {Settings.class, Sink.class, Contract.class, TableDefinition.class})
    void aProjectFile(Class<?> type) {
        assertRefused(
                () -> YamlReader.read("a.yaml", "columns: 7\nnovelty: {version: 9}\nversion: 2\n", type),
                "a.yaml: the file has format version 2, and this release knows up to version 1");
    }

    @Test
    void aJournalEntry() {
        assertRefused(
                () -> JournalEntry.decode("{\"serial\":[],\"type\":\"mark/2\"}", "journal"),
                "journal: a journal entry has format version 2, and this release knows up to version 1");
        assertRefused(
                () -> JournalEntry.decode("{\"type\":\"pause/1\"}", "journal"),
                "journal: a journal entry has the type pause/1, which this release does not know");
    }

    @Test
    void aRowEventIsToldFromBytesThatAreNoEvent() {
        assertRefused(
                () -> RowEvent.decode("{\"v\":3}\7 and other bytes".getBytes(UTF_8)),
                "the table's change log: a row event has format version 3, and this release knows up to version 2");
        assertThatThrownBy(() -> RowEvent.decode("{}".getBytes(UTF_8))).isNotInstanceOf(AccreteException.class);
    }
}
