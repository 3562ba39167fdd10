package io.warpline.cpu;

import io.warpline.cpu.linalg.OpenBlas;
import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Block;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Layout;
import io.warpline.device.Program;
import io.warpline.plan.Buffer;
import io.warpline.plan.Instruction;
import io.warpline.plan.Loop;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import io.warpline.work.Piece;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A plan as steps, which a lane runs in order. */
record CpuProgram(Plan plan, Layout layout, List<CpuStep> steps, List<StepWork> work, Cores cores) implements Program {

    /** What it takes to set a step up. */
    private static final double STEP_NANOS = 2000;

    /** The code of so few steps is generated in a few milliseconds at worst, which their first launch can spend on its lane. */
    private static final int MAX_STEPS_PREPARED_ON_A_LANE = 16;

    static CpuProgram of(Plan plan, OpenBlas blas, Cores cores, CostModel model) {
        List<CpuStep> steps = new ArrayList<>();
        List<StepWork> work = new ArrayList<>();
        for (Instruction instruction : plan.instructions()) {
            double nanos = model.nanosOf(instruction.primitive());
            steps.add(CpuSteps.of(instruction, blas, nanos));
            work.add(new StepWork(nanos, steps.getLast().maxSlices(nanos), STEP_NANOS)
                    .repeated(plan.loops().mostRunsOf(work.size())));
        }
        return new CpuProgram(plan, new Layout(plan), steps, work, cores);
    }

    @Override
    public CompletableFuture<?> prepare(Demand demand) {
        if (steps.size() <= MAX_STEPS_PREPARED_ON_A_LANE || steps.stream().allMatch(CpuStep::isPrepared)) {
            return CompletableFuture.completedFuture(plan);
        }
        return CompletableFuture.runAsync(() -> steps.forEach(CpuStep::prepare), Thread::startVirtualThread);
    }

    /** Steps run one after another, so they share one workspace. */
    @Override
    public long workspaceBytes(int jobs) {
        return steps.stream().mapToLong(step -> step.workspaceBytes(jobs)).max().orElse(0);
    }

    @Override
    public Run begin(Block block, long[] external, Lane.Buffers job) {
        Frame frame = new Frame(layout, 1, block.address(), external);
        CpuWalk walk = new CpuWalk(this, frame, job.profile());
        return new Run() {
            private Consumer<Slice> current = _ -> {};
            private boolean goesOn;

            @Override
            public Lane.Timings advance(Lane lane, Piece piece) {
                return timed(
                        frame,
                        piece.isFirst() ? List.of(job) : List.of(),
                        () -> compute(piece),
                        piece.isLast() ? List.of(job) : List.of());
            }

            @Override
            public boolean goesOn() {
                return goesOn;
            }

            private void compute(Piece piece) {
                piece.slices().forEach(slice -> walk.profiled(slice.step(), () -> run(slice)));
                Loop loop = piece.loop();
                if (loop != null && piece.repeats()) {
                    walk.repeatForATurn(loop);
                }
                goesOn = loop != null && LoopTests.goesOn(loop.primitive(), frame);
            }

            private void run(Slice slice) {
                if (slice.isFirst()) {
                    current = steps.get(slice.step()).begin(frame, cores);
                }
                current.accept(slice);
            }
        };
    }

    Lane.Timings run(Frame frame, List<Lane.Buffers> jobs) {
        CpuWalk walk = new CpuWalk(this, frame, jobs.getFirst().profile());
        return timed(frame, jobs, () -> walk.run(0, steps.size()), jobs);
    }

    private Lane.Timings timed(Frame frame, List<Lane.Buffers> arriving, Runnable compute, List<Lane.Buffers> leaving) {
        long started = System.nanoTime();
        for (int job = 0; job < arriving.size(); job++) {
            for (int index = 0; index < plan.uploads().size(); index++) {
                arriving.get(job)
                        .uploads()
                        .get(index)
                        .copyTo(shareOf(
                                frame,
                                plan.uploads().get(index),
                                job,
                                arriving.get(job).rows()));
            }
        }
        long uploaded = System.nanoTime();
        compute.run();
        long computed = System.nanoTime();
        for (int job = 0; job < leaving.size(); job++) {
            for (int index = 0; index < plan.downloads().size(); index++) {
                leaving.get(job)
                        .downloads()
                        .get(index)
                        .copyFrom(shareOf(
                                frame,
                                plan.downloads().get(index),
                                job,
                                leaving.get(job).rows()));
            }
        }
        return new Lane.Timings(uploaded - started, computed - uploaded, System.nanoTime() - computed);
    }

    private static MemorySegment shareOf(Frame frame, Buffer buffer, int job, int rows) {
        return Segments.of(frame, buffer).asSlice(job * buffer.sizeBytes(), rows * buffer.sizeBytes());
    }
}
