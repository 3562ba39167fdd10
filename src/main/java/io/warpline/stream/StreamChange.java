package io.warpline.stream;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;

/** What may change from one version of a stream to the next, given that its keys keep their state. */
public final class StreamChange {
    private StreamChange() {}

    /** Throws a {@link Problem} if state would be dropped or would no longer fit. New state is fine: each key begins with its initial value. */
    public static void requireStateFits(StreamDefinition before, StreamDefinition after) {
        if (before.hasState() && !before.source().topic().equals(after.source().topic())) {
            throw conflict("Its state belongs to the keys of the topic %s."
                    .formatted(before.source().topic()));
        }
        for (StreamDefinition.State old : before.state()) {
            TensorType was = old.initial().type();
            TensorType now = after.state().stream()
                    .filter(state -> state.name().equals(old.name()))
                    .findAny()
                    .orElseThrow(() ->
                            conflict("Its keys have the state '%s', which this document lacks.".formatted(old.name())))
                    .initial()
                    .type();
            if (was.dtype() != now.dtype() || !was.shape().equals(now.shape())) {
                throw conflict("The state '%s' began as %s of shape %s, and would now begin as %s of shape %s."
                        .formatted(
                                old.name(),
                                was.dtype().label(),
                                was.shape(),
                                now.dtype().label(),
                                now.shape()));
            }
        }
    }

    private static Problem conflict(String cause) {
        return Problem.of(Code.CONFLICT, "The stream cannot change so. %s To begin anew, delete it first.", cause);
    }
}
