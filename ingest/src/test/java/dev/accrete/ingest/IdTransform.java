package dev.accrete.ingest;

import dev.accrete.core.transform.CompiledTransform;
import dev.accrete.core.transform.SourceRow;
import dev.accrete.core.transform.Transform;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Stands for the generated transform of a table whose only column is an integer id. */
public final class IdTransform implements Transform {
    static final String SCHEMA = "id only";
    static final long THROWS = -1;

    static CompiledTransform compiled() {
        try (InputStream code = IdTransform.class.getResourceAsStream("IdTransform.class")) {
            return CompiledTransform.of(IdTransform.class.getName(), code.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String schema() {
        return SCHEMA;
    }

    @Override
    public @Nullable Object[] convert(SourceRow row) {
        Integer id = row.asInt("id");
        if (id != null && id == THROWS) {
            throw new IllegalStateException("a bug in the transform");
        }
        return new Object[] {id};
    }
}
