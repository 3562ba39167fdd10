package io.warpline.http;

import io.vertx.core.buffer.Buffer;
import io.warpline.problem.Problem;
import io.warpline.wire.Format;
import io.warpline.wire.json.ProblemDocument;

/** A problem in the form that a route's clients read. */
record ProblemBody(String mediaType, Buffer bytes) {
    static ProblemBody of(String path, Problem problem) {
        return (path + "/").startsWith(ModelResource.ROOT + "/")
                ? new ProblemBody(Format.JSON.mediaType(), Buffer.buffer(ProblemDocument.ofInference(problem)))
                : new ProblemBody(ProblemDocument.MEDIA_TYPE, Buffer.buffer(ProblemDocument.of(problem)));
    }
}
