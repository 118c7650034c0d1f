package dev.accrete.plan.facts;

import dev.accrete.core.event.Position;
import dev.accrete.core.event.Watermark;
import java.util.List;

/** What a table's audit trail includes: the events up to a watermark, a hold, some approvals, a request to rebuild, and the policy's rebuild of this time. */
public record AuditBookmark(
        Watermark watermark, String heldSince, List<String> approvals, String reonboarded, long policyRebuild) {
    public static final AuditBookmark START =
            new AuditBookmark(new Watermark(Position.START, 0, 0, null), "", List.of(), "", 0);
}
