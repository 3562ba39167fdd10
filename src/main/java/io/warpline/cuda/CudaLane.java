package io.warpline.cuda;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.ChunkedCopy;
import io.warpline.cuda.driver.Event;
import io.warpline.cuda.driver.EventClock;
import io.warpline.cuda.driver.FaultClassifier;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.LongWait;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.library.FftPlans;
import io.warpline.cuda.library.Installation;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Block;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Lane;
import io.warpline.device.Profile;
import io.warpline.device.Program;
import io.warpline.plan.Buffer;
import io.warpline.plan.Loop;
import io.warpline.work.Piece;
import io.warpline.work.Pieces;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs launches on one stream: upload, compute, download, with an event between each. Other lanes overlap with it. */
final class CudaLane implements Lane {
    private final DeviceMemory memory;
    private final CudaStream stream;
    private final Block arena;
    private final Transfers transfers;
    private final EventClock clock = new EventClock();
    private final Event started = new Event(false);
    private final Event uploaded = new Event(false);
    private final Event computed = new Event(false);
    private final Event downloaded = new Event(false);
    private final boolean spins;
    private final LongWait longWait;
    private final CudaGraphCache graphs;
    private final CudaWalk.Tools tools;
    private final FaultClassifier faults;

    CudaLane(
            Kind kind,
            Installation libraries,
            DeviceMemory memory,
            GpuContext context,
            FftPlans fftPlans,
            Function<KernelName, Future<Kernel>> kernels) {
        this.memory = memory;
        this.stream = new CudaStream(kind == Kind.SMALL, libraries, memory, fftPlans);
        this.arena = memory.keep(memory.arenaBytes());
        this.transfers = new Transfers(
                stream.handle,
                context.pinnedMemory(),
                new RegionCopier(kernels.apply(RegionCopier.KERNEL), context.pinnedRanges, stream.call),
                new StatusCopier(kernels.apply(StatusCopier.KERNEL), context.pinnedRanges, stream.call));
        // Spinning saves a small launch the time to wake; through a large one it would only burn a core.
        this.spins = kind == Kind.SMALL;
        this.longWait = new LongWait(stream.handle);
        this.graphs = new CudaGraphCache(stream, context, uploaded, computed);
        this.tools = new CudaWalk.Tools(graphs, transfers, context.libraryLock(), clock);
        this.faults = context.faults;
    }

    @Override
    public Timings run(Program program, long[] external, List<Buffers> jobs) {
        int count = Buffers.countOf(jobs);
        Timings timings = perform(() -> LaneContext.of(stream, program, external, count, arena, memory), launch -> {
            transfers.upload(program.plan(), launch.frame(), jobs);
            compute((CudaProgram) program, launch, external, jobs.getFirst().profile());
            if (count * Buffer.totalBytes(program.plan().downloads()) > ChunkedCopy.CHUNK_BYTES) {
                // Or the wait for the first chunk would spin through the whole computation.
                await(computed);
            }
            transfers.download(program.plan(), launch.frame(), jobs);
        });
        transfers.deliver();
        return timings;
    }

    /** Runs one piece of a job whose buffers lie in {@code block}. If it ends in a loop, {@code tripsLeft} hears how many may follow. */
    Timings run(CudaProgram program, Block block, long[] external, Buffers job, Piece piece, LongConsumer tripsLeft) {
        List<Buffers> jobs = List.of(job);
        Timings timings = perform(() -> LaneContext.ofPiece(stream, program, external, block, memory), launch -> {
            if (piece.isFirst()) {
                transfers.upload(program.plan(), launch.frame(), jobs);
            }
            var _ = program.kernels().refresh();
            CudaWalk walk = new CudaWalk(tools, program, launch, external, job.profile());
            uploaded.mark(stream.handle);
            walk.run(piece.slices());
            Loop loop = piece.loop();
            if (loop != null && piece.repeats()) {
                walk.repeat(loop, Pieces.LENGTH);
            }
            computed.mark(stream.handle);
            await(computed);
            tripsLeft.accept(loop == null ? 0 : walk.tripsLeft(loop));
            if (piece.isLast()) {
                transfers.download(program.plan(), launch.frame(), jobs);
            }
        });
        if (piece.isLast()) {
            transfers.deliver();
        }
        return timings;
    }

    @Override
    public void close() {
        graphs.close();
        List.of(started, uploaded, computed, downloaded).forEach(Event::close);
        longWait.close();
        transfers.close();
        arena.close();
        stream.close();
    }

    /** Enqueues a launch's work and waits for it. The work marks the ends of its upload and its computation. */
    private Timings perform(Supplier<LaneContext> opening, Consumer<LaunchContext> work) {
        return faults.guard(() -> {
            try (LaneContext launch = opening.get()) {
                try {
                    started.mark(stream.handle);
                    work.accept(launch);
                    downloaded.mark(stream.handle);
                    await(downloaded);
                } catch (RuntimeException | Error e) {
                    // What was enqueued still uses the buffers.
                    stream.synchronize();
                    throw e;
                }
            }
            return timings();
        });
    }

    /** A graph would keep calling the stand-ins, so none is recorded until the program has its own kernels. */
    private void compute(CudaProgram program, LaunchContext launch, long[] external, @Nullable Profile profile) {
        boolean mayReplay = program.kernels().refresh() && profile == null;
        for (CudaProgram.Segment segment : program.segments()) {
            if (mayReplay && segment.paysAsGraph() && graphs.tryReplay(program, segment, launch, external)) {
                continue;
            }
            if (segment.isFirst()) {
                uploaded.mark(stream.handle);
            }
            new CudaWalk(tools, program, launch, external, profile).run(segment.first(), segment.end());
            if (segment.isLast()) {
                computed.mark(stream.handle);
            }
        }
    }

    private void await(Event last) {
        if (spins) {
            last.await();
        } else {
            longWait.await(last);
        }
    }

    private Timings timings() {
        return new Timings(
                clock.nanosBetween(started, uploaded),
                clock.nanosBetween(uploaded, computed),
                clock.nanosBetween(computed, downloaded));
    }
}
