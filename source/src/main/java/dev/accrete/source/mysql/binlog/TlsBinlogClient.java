package dev.accrete.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import dev.accrete.core.settings.Endpoint;
import dev.accrete.core.settings.Tls;
import dev.accrete.source.KeyStores;
import dev.accrete.source.Passwords;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** A binlog client that checks the certificate against the URL's host. The library's would use a reverse look-up. */
final class TlsBinlogClient extends BinaryLogClient {
    /** The library logs each connection, which a command would print. A logger forgets its level unless it is held. */
    private static final Logger LOG = Logger.getLogger(TlsBinlogClient.class.getName());

    static {
        LOG.setLevel(Level.WARNING);
    }

    private final Endpoint endpoint;

    TlsBinlogClient(Endpoint endpoint) {
        super(endpoint.host(), endpoint.port(), endpoint.user(), Passwords.current(endpoint));
        this.endpoint = endpoint;
        SSLMode mode = SSLMode.valueOf(endpoint.tls().mode().mySqlName());
        setSSLMode(mode == SSLMode.VERIFY_IDENTITY ? SSLMode.VERIFY_CA : mode);
        if (endpoint.tls().verifies() || !endpoint.tls().certificate().isEmpty()) {
            setSslSocketFactory(this::secure);
        }
    }

    private SSLSocket secure(Socket plain) {
        try {
            SSLSocket socket = (SSLSocket) KeyStores.context(endpoint.tls())
                    .getSocketFactory()
                    .createSocket(plain, endpoint.host(), endpoint.port(), true);
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm(endpoint.tls().mode() == Tls.Mode.VERIFY_FULL ? "HTTPS" : "");
            socket.setSSLParameters(parameters);
            return socket;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
