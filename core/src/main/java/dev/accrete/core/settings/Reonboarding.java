package dev.accrete.core.settings;

import dev.accrete.core.text.Names;
import dev.accrete.core.text.YamlReader;
import org.jspecify.annotations.Nullable;

/** A person's request to rebuild a table. The base table notes the last one that it carried out. */
public record Reonboarding(
        String reason, @Nullable String by, @Nullable String at) {
    public Reonboarding {
        YamlReader.required(reason, "reason");
    }

    public String id() {
        return Names.digest(reason + "\n" + at, 12);
    }
}
