package dev.accrete.plan.simulation;

import dev.accrete.core.generate.ProjectTable;
import dev.accrete.plan.facts.Deployment;
import java.util.Map;

/** Runs the code that the controller has asked for, some time after it asked. It ends with its controller. */
final class Flink {
    private ProjectTable requested;
    private boolean mayAlterCdc;
    private ProjectTable running;
    /** That of the events which the running job converts. It keeps all others raw. */
    private String fingerprint = "";

    void request(ProjectTable code, boolean mayAlter) {
        requested = code;
        mayAlterCdc = mayAlter;
    }

    void restart() {
        running = null;
    }

    Deployment status() {
        return new Deployment(requested, mayAlterCdc, isCurrent(), null);
    }

    private boolean isCurrent() {
        return running != null && running.files().equals(requested.files()) && !(mayAlterCdc && fingerprint.isEmpty());
    }

    void deploy(Cdc cdc) {
        if (requested != null && !isCurrent()) {
            if (mayAlterCdc && !cdc.fits(requested)) {
                cdc.align(requested);
            }
            running = requested;
            fingerprint = cdc.fits(running)
                    ? running.capture()
                            .layout(running.contract().shape(), Map.of(), "")
                            .fingerprint()
                    : "";
        }
    }

    void ingest(Capture capture, Cdc cdc, int events) {
        for (int i = 0; i < events && running != null; i++) {
            int offset = Math.max(cdc.nextOffset, capture.retainedFrom);
            if (offset == capture.topic.size()) {
                return;
            }
            if (offset > cdc.nextOffset) {
                cdc.gap = capture.topic.get(offset - 1).position();
            }
            RowChange change = capture.topic.get(offset);
            cdc.append(change, !change.fingerprint().equals(fingerprint));
            cdc.nextOffset = offset + 1;
        }
    }
}
