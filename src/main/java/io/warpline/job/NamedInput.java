package io.warpline.job;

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
public record NamedInput(String name, @Nullable String step, JobInput input) {
    /** The same, as seen from the step that calls its pipeline. */
    NamedInput within(String outerStep) {
        return new NamedInput(name, outerStep + "." + step, input);
    }

    MemorySegment load(EncodedTensor tensor, DType dtype, Allocator allocator) {
        try {
            return tensor.loader().load(dtype, allocator);
        } catch (Problem problem) {
            throw unreadable(name, problem).inStep(step);
        }
    }

    public static Problem unreadable(String name, Problem problem) {
        return problem.after("The input " + Problem.quote(name) + " cannot be read.");
    }
}
