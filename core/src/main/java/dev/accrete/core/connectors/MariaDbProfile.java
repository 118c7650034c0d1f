package dev.accrete.core.connectors;

/** MariaDB, which has MySQL's types and a few more, and a binary log of the same family. */
public final class MariaDbProfile extends MySqlProfile {
    @Override
    public String product() {
        return "MariaDB";
    }
}
