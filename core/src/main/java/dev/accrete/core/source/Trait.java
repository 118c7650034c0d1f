package dev.accrete.core.source;

/** Something that a kind of source does or needs. Code outside the connectors asks for these, never for a name. */
public enum Trait {
    /** The log has each row as an update or a delete found it, so a later state can be taken back to an earlier one. */
    LOGS_OLD_ROWS,
    /** Making a column NOT NULL can replace its nulls with no row events, where other databases refuse the statement. */
    REPLACES_NULLS,
    /** Several servers or databases can be the shards of one source. */
    CAN_BE_SHARDED,
    /** Changes come from a changefeed's Kafka topic, which the settings must name. */
    NEEDS_CHANGEFEED,
    /**
     * Changes come from the topics of a Debezium connector, which the settings must name. No read of a table can be tied
     * to one place in those.
     */
    READS_DEBEZIUM,
    /** The URL names one database, and a table's name starts with a schema in it. */
    URL_NAMES_DATABASE,
    /** The server keeps its log for a replication slot, whose name is in the settings. */
    HAS_SLOT
}
