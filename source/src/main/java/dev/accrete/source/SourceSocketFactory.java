package dev.accrete.source;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;

/** Makes sockets that close at once, even under TLS and when the server is frozen. Drivers create it by its name. */
public class SourceSocketFactory extends SocketFactory {
    /** If a socket has a read timeout, Java's TLS closes it by ending its output and then waiting that long for a byte. */
    protected static class QuickClosingSocket extends Socket {
        public QuickClosingSocket() {}

        @Override
        public void shutdownOutput() throws IOException {
            setSoTimeout(0);
            super.shutdownOutput();
        }
    }

    @Override
    public Socket createSocket() {
        return new QuickClosingSocket();
    }

    // The drivers ask only for unconnected sockets.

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
