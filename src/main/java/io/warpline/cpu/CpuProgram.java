package io.warpline.cpu;

import io.warpline.device.Block;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Layout;
import io.warpline.device.Profile;
import io.warpline.device.Program;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import io.warpline.work.Piece;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.eclipse.microprofile.health.Readiness;

/** A plan as steps on a lane's own thread. */
record CpuProgram(Plan plan, Layout layout, List<CpuStep> steps, List<StepWork> work) implements Program {

    /** What it takes to set a step up. */
    private static final double STEP_NANOS = 2000;

    static CpuProgram of(Plan plan, OpenBlas blas, CostModel model) {
        List<CpuStep> steps =
                plan.primitives().stream().map(step -> CpuStep.of(step, blas)).toList();
        List<StepWork> work = IntStream.range(0, steps.size())
                .mapToObj(step -> {
                    double nanos = model.nanosOf(plan.instructions().get(step).primitive());
                    return new StepWork(nanos, steps.get(step).maxSlices(nanos), STEP_NANOS);
                })
                .toList();
        return new CpuProgram(plan, new Layout(plan), steps, work);
    }

    @Override
    public CompletableFuture<?> prepare(String tenant, Readiness wanted) {
        return CompletableFuture.completedFuture(plan);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return 0;
    }

    @Override
    public Run begin(Block block, long[] external, Lane.Buffers job) {
        Frame frame = new Frame(layout, 1, block.address(), external);
        return new Run() {
            private Consumer<Slice> current = _ -> {};

            @Override
            public Lane.Timings advance(Lane lane, Piece piece) {
                return timed(
                        frame,
                        piece.isFirst() ? List.of(job) : List.of(),
                        () -> piece.slices().forEach(slice -> profiled(job, slice.step(), () -> run(slice))),
                        piece.isLast() ? List.of(job) : List.of());
            }

            private void run(Slice slice) {
                if (slice.isFirst()) {
                    current = steps.get(slice.step()).begin(frame);
                }
                current.accept(slice);
            }
        };
    }

    Lane.Timings run(Frame frame, List<Lane.Buffers> jobs) {
        Runnable compute = () -> {
            for (int index = 0; index < steps.size(); index++) {
                CpuStep step = steps.get(index);
                profiled(jobs.getFirst(), index, () -> step.run(frame));
            }
        };
        return timed(frame, jobs, compute, jobs);
    }

    private static void profiled(Lane.Buffers job, int instruction, Runnable work) {
        Profile profile = job.profile();
        long started = profile == null ? 0 : System.nanoTime();
        work.run();
        if (profile != null) {
            profile.add(instruction, System.nanoTime() - started);
        }
    }

    private Lane.Timings timed(Frame frame, List<Lane.Buffers> arriving, Runnable compute, List<Lane.Buffers> leaving) {
        long started = System.nanoTime();
        for (int job = 0; job < arriving.size(); job++) {
            for (int index = 0; index < plan.uploads().size(); index++) {
                arriving.get(job)
                        .uploads()
                        .get(index)
                        .copyTo(shareOf(frame, plan.uploads().get(index), job));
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
                        .copyFrom(shareOf(frame, plan.downloads().get(index), job));
            }
        }
        return new Lane.Timings(uploaded - started, computed - uploaded, System.nanoTime() - computed);
    }

    private static MemorySegment shareOf(Frame frame, Buffer value, int job) {
        return CpuDevice.segment(frame, value).asSlice(job * value.sizeBytes(), value.sizeBytes());
    }
}
