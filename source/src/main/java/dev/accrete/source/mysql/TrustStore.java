package dev.accrete.source.mysql;

import dev.accrete.core.AccreteException;
import dev.accrete.core.settings.Tls;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Converts a PEM file to a key store, the only form in which MySQL's Java clients take certificate authorities. */
public final class TrustStore {
    /** The key store's format needs a password. It is no secret, as the store has only public certificates. */
    public static final String PASSWORD = "public";

    private static final Map<String, Path> STORES = new ConcurrentHashMap<>();

    private TrustStore() {}

    /** The key store's path. Empty if the URL names no certificate authority. */
    public static Optional<Path> of(Tls tls) {
        return tls.authority().isEmpty()
                ? Optional.empty()
                : Optional.of(STORES.computeIfAbsent(tls.authority(), TrustStore::write));
    }

    public static SSLContext context(Tls tls) throws IOException, GeneralSecurityException {
        Optional<Path> store = of(tls);
        if (store.isEmpty()) {
            return SSLContext.getDefault();
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(store.get().toFile(), PASSWORD.toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private static Path write(String authority) {
        try (InputStream pem = Files.newInputStream(Path.of(authority))) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
            Path file = Files.createTempFile("accrete-trust-", ".p12");
            file.toFile().deleteOnExit();
            try (OutputStream out = Files.newOutputStream(file)) {
                store.store(out, PASSWORD.toCharArray());
            }
            return file;
        } catch (IOException | GeneralSecurityException e) {
            throw AccreteException.usage(
                    "cannot read the certificates in " + authority + ": " + e,
                    "give sslrootcert the path of a PEM file");
        }
    }
}
