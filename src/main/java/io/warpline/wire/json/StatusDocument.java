package io.warpline.wire.json;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.warpline.job.JobStatus;

/** The state of an asynchronous job as JSON. */
public final class StatusDocument {
    private StatusDocument() {}

    public static ObjectNode of(JobStatus status) {
        ObjectNode document = JsonNodeFactory.instance
                .objectNode()
                .put("id", status.id())
                .put("state", status.state().label())
                .put("op", status.operation())
                .put("attempts", status.attempts())
                .put("accepted_at", status.acceptedAt().toString());
        if (status.endedAt() != null) {
            document.put("ended_at", status.endedAt().toString());
        }
        if (status.error() != null) {
            document.set("error", ProblemDocument.tree(status.error()));
        }
        return document;
    }
}
