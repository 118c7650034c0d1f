package dev.accrete.core.settings;

import dev.accrete.core.text.YamlReader;

/**
 * How much the controller does at a time.
 *
 * @param workers how many tables take a step side by side
 * @param longJobs how many of those may read the source or rewrite a table
 */
public record Scheduling(Integer workers, Integer longJobs) {
    public static final Scheduling DEFAULT = new Scheduling(4, 2);

    public Scheduling {
        workers = YamlReader.between(workers, 4, 1, 256, "workers");
        longJobs = YamlReader.between(longJobs, Math.max(1, workers / 2), 1, workers, "long-jobs");
    }
}
