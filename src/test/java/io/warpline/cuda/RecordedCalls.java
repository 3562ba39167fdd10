package io.warpline.cuda;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.cuda.compile.KernelChoice;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.library.Cufft;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.LoopTestStep;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.device.Layout;
import io.warpline.plan.Instruction;
import io.warpline.plan.Plan;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/** Runs steps without a GPU, and notes which kernels they call and the size of each argument. */
final class RecordedCalls implements LaunchContext {
    /** Sizes in bytes. A kernel that is never called has no list. */
    final Map<KernelName, Set<List<Integer>>> argumentsOf =
            new TreeMap<>(Comparator.comparing(KernelName::expression).thenComparing(KernelName::definitions));

    private final KernelCall call = new Recorder();
    private @Nullable Frame frame;

    /** Ends a step at its first call to a library. */
    private static final class NeedsLibrary extends RuntimeException {
        private static final long serialVersionUID = 1;

        NeedsLibrary() {
            super(null, null, false, false);
        }
    }

    private record Named(KernelName name, boolean isLoaded) implements Kernel {
        @Override
        public CUfunction function() {
            throw new UnsupportedOperationException();
        }
    }

    /** On its own kernels, and then on their stand-ins. */
    void run(Plan plan) {
        frame = new Frame(new Layout(plan), 1, 0, new long[plan.external().size()]);
        for (Instruction instruction : plan.instructions()) {
            run(instruction, true);
            run(instruction, false);
        }
    }

    private void run(Instruction instruction, boolean isCompiled) {
        Step.KernelSource kernels = new Step.KernelSource() {
            @Override
            public Kernel get(KernelName name) {
                argumentsOf.putIfAbsent(name, new HashSet<>());
                return new Named(name, true);
            }

            @Override
            public KernelChoice getEither(KernelName own, KernelName standIn) {
                return new KernelChoice(new Named(own, isCompiled), get(standIn));
            }
        };
        Step step = Steps.of(instruction.primitive(), instruction.model(), kernels);
        if (step instanceof LoopTestStep test) {
            LoopTestStep.Steering steering = test.new Steering(kernels);
            steering.enter(this, 0, Duration.ZERO);
            steering.test(this, 0);
        }
        try {
            step.enqueue(this);
        } catch (NeedsLibrary ended) {
            assertThat(step).as("only these call libraries").matches(Step::callsLibrary);
        }
    }

    @Override
    public KernelCall kernelWith(long... parameters) {
        return call.with(parameters);
    }

    @Override
    public Frame frame() {
        return requireNonNull(frame);
    }

    @Override
    public void within(Frame window, Consumer<LaunchContext> work) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CudaStream stream() {
        throw new NeedsLibrary();
    }

    @Override
    public Cufft.Transform transform(Cufft.Batch batch) {
        throw new NeedsLibrary();
    }

    @Override
    public MemorySegment hostWorkspace(long sizeBytes) {
        throw new NeedsLibrary();
    }

    @Override
    public long workspace(long sizeBytes) {
        return frame().workspaceAddress();
    }

    @Override
    public void copy(long source, long target, long sizeBytes) {}

    @Override
    public void zero(long address, long sizeBytes) {}

    private final class Recorder extends KernelCall {
        private final List<Integer> sizes = new ArrayList<>();

        Recorder() {
            super(new CUstream());
        }

        @Override
        public KernelCall and(long... parameters) {
            sizes.addAll(Collections.nCopies(parameters.length, Long.BYTES));
            return super.and(parameters);
        }

        @Override
        public KernelCall struct(long... fields) {
            sizes.add(fields.length * Long.BYTES);
            return super.struct(fields);
        }

        @Override
        public void enqueue(Kernel kernel, long threads, int threadsPerBlock, int sharedBytes) {
            argumentsOf
                    .computeIfAbsent(((Named) kernel).name(), _ -> new HashSet<>())
                    .add(List.copyOf(sizes));
            sizes.clear();
        }
    }
}
