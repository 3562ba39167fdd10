package io.warpline.http.transfer;

import io.vertx.core.buffer.Buffer;
import io.warpline.problem.Problem;
import io.warpline.wire.Format;
import io.warpline.wire.json.ProblemDocument;

/** A problem in the form that a route's clients read. */
public record ProblemBody(String mediaType, Buffer bytes) {
    /** The routes of the Open Inference Protocol, which has errors of its own form. */
    public static final String INFERENCE_ROOT = "/v2";

    public static ProblemBody of(String path, Problem problem) {
        return (path + "/").startsWith(INFERENCE_ROOT + "/")
                ? new ProblemBody(Format.JSON.mediaType(), Buffer.buffer(ProblemDocument.ofInference(problem)))
                : new ProblemBody(ProblemDocument.MEDIA_TYPE, Buffer.buffer(ProblemDocument.of(problem)));
    }
}
