package dev.accrete.plan.facts;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import java.util.List;

/** What a table's audit trail includes: the events up to a watermark, a hold, some approvals and a request to rebuild. */
public record AuditBookmark(Watermark watermark, String heldSince, List<String> approvals, String reonboarded) {
    public static final AuditBookmark START =
            new AuditBookmark(new Watermark(Position.START, 0, 0, null), "", List.of(), "");
}
