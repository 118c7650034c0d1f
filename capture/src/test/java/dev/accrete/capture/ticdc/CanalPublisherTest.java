package dev.accrete.capture.ticdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.accrete.capture.ChangeStream;
import dev.accrete.capture.InMemoryCapture;
import dev.accrete.capture.mysql.Statements;
import dev.accrete.core.event.Position;
import dev.accrete.core.schema.Column;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.Shape;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CanalPublisherTest {
    private final InMemoryCapture capture = InMemoryCapture.following(
            Shape.of(List.of(new Column("id", "int", false)), List.of("id")), Position.of(1, 1), Map.of());

    private List<Effect.Kind> effectsOf(String... statements) {
        ChangeStream stream = capture.stream();
        Statements.Server tidb = new Statements.Server(ChangefeedLog.GRAMMAR_VERSION, false, true, "UTC");
        CanalPublisher publisher =
                new CanalPublisher(stream, new Statements(stream, tidb, null, null, null), ZoneOffset.UTC);
        stream.exclusively(() -> {
            List.of(statements).forEach(sql -> publisher.publish(new CanalMessage.Statement(1, "shop", sql)));
            stream.end(Position.of(1, 2), Position.of(1, 2));
        });
        return capture.effects();
    }

    @Test
    void syntaxThatIsNewerThanTiDbsVersionNumberIsFollowed() {
        assertThat(
                        effectsOf(
                                "ALTER TABLE `orders` ADD COLUMN `n` INT DEFAULT (1), ADD CONSTRAINT `c` CHECK(`id`>0) ENFORCED"))
                .containsExactly(Effect.Kind.COLUMN_FILLED);
    }

    @Test
    void bringingAnotherTableBackHoldsNothing() {
        assertThat(effectsOf(
                        "RECOVER TABLE `gone`", "FLASHBACK TABLE `orders` TO `earlier`", "FLASHBACK DATABASE `other`"))
                .isEmpty();
    }
}
