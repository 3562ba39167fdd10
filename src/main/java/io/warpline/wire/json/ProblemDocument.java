package io.warpline.wire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;

/** A problem as RFC 9457 writes it. */
public final class ProblemDocument {
    public static final String MEDIA_TYPE = "application/problem+json";

    private ProblemDocument() {}

    public static byte[] of(Problem problem) {
        return (tree(problem) + "\n").getBytes(UTF_8);
    }

    /** As the Open Inference Protocol writes it, with the code beside. */
    public static byte[] ofInference(Problem problem) {
        ObjectNode document = JsonNodeFactory.instance
                .objectNode()
                .put("error", problem.detail())
                .put("code", problem.code().label());
        return (document + "\n").getBytes(UTF_8);
    }

    static ObjectNode tree(Problem problem) {
        Code code = problem.code();
        ObjectNode document = JsonNodeFactory.instance
                .objectNode()
                .put("type", "urn:warpline:problem:" + code.label())
                .put("title", code.title())
                .put("status", code.status())
                .put("detail", problem.detail())
                .put("code", code.label());
        if (problem.step() != null) {
            document.put("step", problem.step());
        }
        if (problem.missing() != null) {
            document.put("missing", problem.missing());
        }
        if (!problem.items().isEmpty()) {
            problem.items().forEach(document.putArray("items")::add);
        }
        return document;
    }
}
