package dev.accrete.capture.debezium;

import static java.util.Objects.requireNonNull;

import dev.accrete.capture.ChangeStream;
import dev.accrete.core.AccreteException;
import dev.accrete.core.schema.Change;
import dev.accrete.core.schema.Effect;
import dev.accrete.core.schema.TableName;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.source.ReadinessProblem;
import dev.accrete.source.debezium.ConnectorFaults;
import dev.accrete.source.debezium.ConnectorSettings;
import dev.accrete.source.debezium.Topics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;

/** Someone else's connector, whose settings and topics can change while capture runs. */
final class Connector {
    private final ChangeStream stream;
    private final Endpoint endpoint;
    private final Topics topics;
    private final Admin admin;
    private volatile ConnectorSettings settings;

    Connector(ChangeStream stream, Endpoint endpoint, Topics topics, Admin admin, ConnectorSettings settings) {
        this.stream = stream;
        this.endpoint = endpoint;
        this.topics = topics;
        this.admin = admin;
        this.settings = settings;
    }

    /** Reads its settings again, and fails if they will not do. */
    void check() {
        settings = ConnectorSettings.of(topics.debezium());
        ReadinessProblem.failIfAny(endpoint, ConnectorFaults.of(settings));
    }

    /** The id of its transaction topic. */
    String identity() {
        String name = topics.transactions();
        return describe(name)
                .filter(found -> found.partitions().size() == 1)
                .orElseThrow(() -> AccreteException.usage(
                        "there is no topic " + name + " of one partition at "
                                + topics.debezium().kafka(),
                        "set provide.transaction.metadata=true on the connector"))
                .topicId()
                .toString();
    }

    private Optional<TopicDescription> describe(String topic) {
        return Partitions.described(requireNonNull(
                admin.describeTopics(List.of(topic)).topicNameValues().get(topic)));
    }

    void requireCaptured(TableName table) {
        if (!settings.captures(table).orElseGet(() -> describe(topics.of(table)).isPresent())) {
            throw AccreteException.usage(
                    "nothing shows that the connector captures " + table,
                    "add the table to the connector's table.include.list. If it is there and has no topic yet, state that"
                            + " list under `connector` in accrete.yaml, or name Kafka Connect as `connect`");
        }
    }

    /** A table that the connector's lists no longer include would otherwise look quiet. */
    void letGoOfUncaptured() {
        String why = "the connector has stopped capturing the table";
        for (TableName table : stream.isInTransaction() ? Set.<TableName>of() : stream.published()) {
            if (stream.shapeOf(table) != null && !settings.captures(table).orElse(true)) {
                stream.change(
                        table,
                        new Change(
                                stream.shapeOf(table), null, List.of(Effect.onTable(Effect.Kind.LOG_INCOMPLETE, why))),
                        "(" + why + ")");
            }
        }
        stream.settle();
    }
}
