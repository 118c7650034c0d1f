package dev.accrete.core.transform;

import java.io.Serializable;
import java.util.Base64;

/** A generated transform as byte code, which travels with each job so that no cluster needs a compiler. */
public record CompiledTransform(String className, String base64) implements Serializable {
    public static CompiledTransform of(String className, byte[] byteCode) {
        return new CompiledTransform(className, Base64.getEncoder().encodeToString(byteCode));
    }

    public Transform load() {
        final class Loader extends ClassLoader {
            Loader() {
                super(Transform.class.getClassLoader());
            }

            Class<?> define(byte[] code) {
                return defineClass(className, code, 0, code.length);
            }
        }
        try {
            return new Loader()
                    .define(Base64.getDecoder().decode(base64))
                    .asSubclass(Transform.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
