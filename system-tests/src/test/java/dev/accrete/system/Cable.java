package dev.accrete.system;

import dev.accrete.engine.threads.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A way to a server on loopback that can be cut. */
final class Cable {
    private final ServerSocket listener;
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private boolean plugged = true;

    Cable(int port) {
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Threads.start("cable", () -> {
            while (!listener.isClosed()) {
                try {
                    join(listener.accept(), port);
                } catch (IOException serverIsDown) {
                    // Its client has seen the connection close.
                }
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    private synchronized void join(Socket client, int port) throws IOException {
        Socket server;
        try {
            if (!plugged) {
                throw new IOException("cut");
            }
            server = new Socket(InetAddress.getLoopbackAddress(), port);
        } catch (IOException e) {
            client.close();
            throw e;
        }
        Threads.start("cable", () -> carry(client, server));
        Threads.start("cable", () -> carry(server, client));
        open.add(client);
    }

    private void carry(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException ended) {
            // Either end may leave at any time.
        } finally {
            open.remove(from);
        }
    }

    /** Returns how many connections that ended. */
    synchronized int cut() {
        plugged = false;
        List<Socket> sockets = List.copyOf(open);
        for (Socket socket : sockets) {
            try {
                socket.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return sockets.size();
    }

    synchronized void mend() {
        plugged = true;
    }
}
