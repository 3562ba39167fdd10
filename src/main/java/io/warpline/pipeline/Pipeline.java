package io.warpline.pipeline;

import com.github.benmanes.caffeine.cache.Interner;
import io.warpline.ops.Extent;
import io.warpline.ops.Integers;
import io.warpline.ops.Param;
import io.warpline.ops.Routine;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline whose steps have found their routines. */
public final class Pipeline implements Routine {
    /** Twenty for each step. Writing a pipeline out takes memory for each, and one step can call a pipeline that has thousands. */
    private static final int MAX_REFERENCES = 20 * PipelineDefinition.MAX_STEPS;

    /** It keeps names as they came. */
    private static final int HEAP_BYTES_PER_REFERENCE = 256;

    /** Equal pipelines are one object, so that looking up a plan does not compare their steps. */
    private static final Interner<Pipeline> INTERNED = Interner.newWeakInterner();

    private final PipelineDefinition definition;
    private final List<Routine> callees;
    private final List<String> inputs;
    private final Set<String> inputSet;
    private final Extent extent;
    private final long heapBytes;
    private final int hash;

    /** Takes the routine of each step that is no loop in turn, so that one too many is refused before the rest are looked up. */
    public static final class Builder {
        private final PipelineDefinition definition;
        private final List<Routine> callees = new ArrayList<>();
        private final List<PipelineDefinition.Step> calls;
        private Extent extent;

        public Builder(PipelineDefinition definition) {
            this.definition = definition;
            this.calls = List.copyOf(definition.calls().values());
            this.extent = definition
                    .allSteps()
                    .filter(step -> step.body() != null)
                    .map(loop -> new Extent(1, 0, 2 * loop.inputs().size()))
                    .reduce(
                            new Extent(
                                    0,
                                    definition.attachmentCount(),
                                    definition.inputs().size()
                                            + definition.outputs().size()),
                            Extent::plus);
            requireWithinLimits();
        }

        /** Its attachments follow those so far. Throws a {@link Problem} if the whole is now past a limit. */
        public void add(Routine callee) {
            int given = calls.get(callees.size()).inputs().size();
            callees.add(callee);
            extent = extent.plus(callee.extent())
                    .plus(new Extent(0, 0, Math.max(0, given - callee.inputs().size())));
            requireWithinLimits();
        }

        private void requireWithinLimits() {
            requireWithin(extent.steps(), PipelineDefinition.MAX_STEPS, "steps");
            requireWithin(definition.inputs().size() + extent.attachments(), PipelineDefinition.MAX_TENSORS, "tensors");
            requireWithin(extent.references(), MAX_REFERENCES, "inputs and outputs of steps");
        }

        public Pipeline build() {
            return INTERNED.intern(new Pipeline(definition, List.copyOf(callees), extent));
        }

        private static void requireWithin(int count, int limit, String things) {
            if (count > limit) {
                throw Problem.tooLarge(
                        "With the pipelines that it calls, a pipeline may have up to %d %s.", limit, things);
            }
        }
    }

    private Pipeline(PipelineDefinition definition, List<Routine> callees, Extent extent) {
        this.definition = definition;
        this.callees = callees;
        this.inputs = definition.inputNames();
        this.inputSet = Set.copyOf(inputs);
        this.extent = extent;
        this.heapBytes = textLength(definition) + (long) extent.references() * HEAP_BYTES_PER_REFERENCE;
        this.hash = Objects.hash(definition, callees);
    }

    public Pipeline withNumpyIntegers() {
        return INTERNED.intern(new Pipeline(definition.with(Integers.NUMPY), callees, extent));
    }

    @Override
    public String name() {
        return definition.name();
    }

    @Override
    public List<String> inputs() {
        return inputs;
    }

    @Override
    public List<Param<?>> params() {
        return definition.params();
    }

    @Override
    public List<String> outputs() {
        return definition.outputNames();
    }

    @Override
    public String inputNamed(String given) {
        return inputSet.contains(given) ? given : Names.matchExactly("input of " + name(), given, inputs);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Pipeline pipeline
                        && definition.equals(pipeline.definition)
                        && callees.equals(pipeline.callees));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public Extent extent() {
        return extent;
    }

    @Override
    public long heapBytes() {
        return heapBytes;
    }

    private static int textLength(PipelineDefinition definition) {
        return Stream.concat(
                        Stream.of(definition.defaults()), definition.allSteps().map(PipelineDefinition.Step::params))
                .flatMap(params -> params.values().stream())
                .mapToInt(String::length)
                .sum();
    }

    public PipelineDefinition definition() {
        return definition;
    }

    /** The routine of each step that is no loop. */
    List<Routine> callees() {
        return callees;
    }
}
