package dev.accrete.capture.postgres;

import dev.accrete.capture.SilenceTimer;
import dev.accrete.source.SourceSocketFactory;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;

/** The driver's replication stream hides the server's keepalives, so its socket reports each arrival of bytes. */
public final class WalSocketFactory extends SourceSocketFactory {
    /** Static because the driver creates the factory by its name. A capture process reads only one slot. */
    static final SilenceTimer SILENCE = new SilenceTimer(SilenceTimer.LOG_LIMIT);

    @Override
    public Socket createSocket() {
        return new QuickClosingSocket() {
            @Override
            public InputStream getInputStream() throws IOException {
                return new FilterInputStream(super.getInputStream()) {
                    @Override
                    public int read(byte[] bytes, int offset, int length) throws IOException {
                        int count = in.read(bytes, offset, length);
                        if (count > 0) {
                            SILENCE.restart();
                        }
                        return count;
                    }
                };
            }
        };
    }
}
