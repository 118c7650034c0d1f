package dev.accrete.source.connectors;

import dev.accrete.source.ScratchServer;
import dev.accrete.source.mysql.ScratchMySql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Opens MariaDB servers. MySQL's classes do that, and ask the connection wherever the two differ. */
public final class MariaDbSourceConnector extends MySqlSourceConnector {
    @Override
    public boolean canStartScratchServer() {
        return ScratchMySql.isMariaDbAvailable();
    }

    @Override
    public ScratchServer startScratchServer(Path folder, Consumer<String> progress)
            throws IOException, InterruptedException {
        return ScratchMySql.startMariaDb(folder);
    }
}
