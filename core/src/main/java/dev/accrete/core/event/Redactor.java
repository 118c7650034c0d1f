package dev.accrete.core.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.accrete.core.AccreteException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Applies a layout's exclusions and masks to values on their way out of the source. It is not thread-safe. */
public final class Redactor {
    private static final String ALGORITHM = "HmacSHA256";

    private final @Nullable Mac mac;

    public Redactor(@Nullable String maskKey) {
        try {
            mac = maskKey == null ? null : Mac.getInstance(ALGORITHM);
            if (mac != null && maskKey != null) {
                mac.init(new SecretKeySpec(maskKey.getBytes(UTF_8), ALGORITHM));
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Identifies the mask key without revealing it. A new key changes every hash, so it has to be noticed. */
    public String keyId() {
        return hash("the id of this mask key").substring(0, 8);
    }

    /** A column that the row does not have stays absent. */
    public void redact(Map<String, @Nullable Object> row, Layout layout) {
        layout.treatments().forEach((column, treatment) -> {
            if (row.containsKey(column)) {
                switch (treatment) {
                    case CLEAR -> {}
                    case NULL -> row.put(column, null);
                    case HASH -> {
                        Object value = row.get(column);
                        row.put(
                                column,
                                value == null || value.equals(RowEvent.UNCHANGED)
                                        ? value
                                        : hash(WireValues.text(value)));
                    }
                    case EXCLUDE -> row.remove(column);
                }
            }
        });
    }

    private String hash(String text) {
        if (mac == null) {
            throw AccreteException.usage(
                    "a column is masked with a hash, and there is no key", "set mask-key: ${NAME} in accrete.yaml");
        }
        return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
    }
}
