package io.warpline.wire;

import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * What was given for an input, and where, so that a problem can say so.
 *
 * @param step null for one of the job's own inputs
 */
record Given(String name, @Nullable String step, WireInput input) {
    /** The same, as seen from the step that calls its pipeline. */
    Given within(String outerStep) {
        return new Given(name, outerStep + "." + step, input);
    }

    MemorySegment load(WireTensor tensor, DType dtype, Allocator allocator) {
        try {
            return tensor.loader().load(dtype, allocator);
        } catch (Problem problem) {
            throw unreadable(name, problem).inStep(step);
        }
    }

    static Problem unreadable(String name, Problem problem) {
        return Problem.of(problem.code(), "The input %s cannot be read. %s", Problem.quote(name), problem.detail());
    }
}
