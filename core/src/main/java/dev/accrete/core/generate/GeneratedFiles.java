package dev.accrete.core.generate;

import static java.util.Objects.requireNonNull;

import dev.accrete.core.schema.TableDefinition;
import dev.accrete.core.text.YamlReader;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** A table's generated files by name. All that runs for the table is read from here. */
public record GeneratedFiles(NavigableMap<String, String> files) {
    static final String CAPTURE = "capture.yaml";
    static final String TOPIC = "topic.yaml";
    static final String TRANSFORM = "TableTransform.java";
    static final String MERGE = "merge.sql";
    static final String READ = "bootstrap-read.sql";
    static final String PUBLISH = "bootstrap-publish.sql";
    static final String BASE = "base-table.yaml";
    static final String CDC = "cdc-table.yaml";

    /** The files that every folder had before there was a manifest. */
    static final Set<String> FIRST_NAMES = Set.of(CAPTURE, TOPIC, TRANSFORM, MERGE, READ, PUBLISH, BASE, CDC);

    public GeneratedFiles {
        files = Collections.unmodifiableNavigableMap(new TreeMap<>(files));
    }

    public CaptureSettings capture() {
        return YamlReader.read(CAPTURE, text(CAPTURE), CaptureSettings.class);
    }

    public TopicSettings topic() {
        return YamlReader.read(TOPIC, text(TOPIC), TopicSettings.class);
    }

    public TableDefinition base() {
        return YamlReader.read(BASE, text(BASE), TableDefinition.class);
    }

    public TableDefinition cdc() {
        return YamlReader.read(CDC, text(CDC), TableDefinition.class);
    }

    public String transform() {
        return text(TRANSFORM);
    }

    public String merge() {
        return text(MERGE);
    }

    public String read() {
        return text(READ);
    }

    public String publish() {
        return text(PUBLISH);
    }

    private String text(String name) {
        return requireNonNull(files.get(name), name);
    }
}
