package dev.accrete.capture.postgres;

import dev.accrete.capture.SilenceTimer;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;

/** The driver's replication stream hides the server's keepalives, so its socket reports each arrival of bytes. */
public final class WalSocketFactory extends SocketFactory {
    /** Static because the driver creates the factory by its name. A capture process reads only one slot. */
    static final SilenceTimer SILENCE = new SilenceTimer(SilenceTimer.LOG_LIMIT);

    @Override
    public Socket createSocket() {
        return new Socket() {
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

    // The driver asks only for unconnected sockets.

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }
}
