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
import io.warpline.device.Block;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Lane;
import io.warpline.device.MemorySource;
import io.warpline.device.StartupException;
import io.warpline.plan.Buffer;
import io.warpline.plan.Loop;
import io.warpline.work.Batch;
import io.warpline.work.Piece;
import io.warpline.work.Pieces;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs launches on one stream: upload, compute, download, with an event between each. Other lanes overlap with it. The parts of a job
 * go to a {@link PartPipeline}, which has streams of its own for their copies.
 */
final class CudaLane implements Lane {
    /** For 8,192 regions in each direction. A launch with more is staged. */
    private static final long TABLE_BYTES = 512 << 10;

    private static final long PINNED_BYTES = DeviceMemory.MAX_ARENA_BYTES + TABLE_BYTES;

    private final DeviceMemory memory;
    private final MemorySource pinned;
    private final MemorySegment staging;
    private final AtomicInteger launches;
    private final CudaStream stream;
    private final Block arena;
    private final Transfers transfers;
    private final EventClock clock = new EventClock();
    private final Phases phases = Phases.create();
    private final boolean spins;
    private final LongWait longWait;
    private final CudaGraphCache graphs;
    private final CudaWalk.Tools tools;
    private final FaultClassifier faults;

    /** Made when first needed, since all streams share a few queues in the hardware. */
    private @Nullable PartPipeline pipeline;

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
        this.pinned = context.pinnedMemory();
        long address = pinned.allocate(PINNED_BYTES);
        if (address == 0) {
            throw new StartupException(
                    "Host memory cannot be pinned for the GPU. Free some, or raise the memory limit.");
        }
        MemorySegment own = MemorySegment.ofAddress(address).reinterpret(PINNED_BYTES);
        this.staging = own.asSlice(0, DeviceMemory.MAX_ARENA_BYTES);
        this.transfers = new Transfers(
                stream.handle,
                staging,
                ChunkedCopy.CHUNK_BYTES,
                new Transfers.Kernels(
                        new RegionCopier(kernels.apply(RegionCopier.KERNEL), context.pinnedRanges, stream.call),
                        new StatusCopier(kernels.apply(StatusCopier.KERNEL), context.pinnedRanges, stream.call),
                        own.asSlice(staging.byteSize())));
        this.launches = context.launches;
        // Spinning saves a small launch the time to wake; through a large one it would only burn a core.
        this.spins = kind == Kind.SMALL;
        this.longWait = new LongWait(stream.handle);
        this.graphs = new CudaGraphCache(stream, context, phases.uploaded(), phases.computed());
        this.tools = new CudaWalk.Tools(graphs, transfers, context.libraryLock(), clock);
        this.faults = context.faults;
    }

    @Override
    public Timings run(List<Batch> batches) {
        Timings timings = perform(() -> LaneContext.of(stream, batches, arena, memory), contexts -> {
            transfers.upload(contexts);
            if (contexts.size() == 1) {
                compute(contexts.getFirst());
            } else {
                computeMixed(contexts);
            }
            if (downloadBytesOf(batches) > ChunkedCopy.CHUNK_BYTES) {
                // Or the wait for the first chunk would spin through the whole computation.
                await(phases.computed());
            }
            transfers.download(contexts);
        });
        transfers.deliver();
        return timings;
    }

    @Override
    public Timings runParts(List<Batch> parts) {
        long slotBytes =
                Math.max(parts.getFirst().footprintBytes(), parts.getLast().footprintBytes());
        long sizeBytes = PARTS_UNDER_WAY * slotBytes;
        return launch(() -> {
            if (pipeline == null) {
                pipeline = new PartPipeline(stream, staging, tools, () -> launches.get() > 1);
            }
            try (Block own = sizeBytes > arena.sizeBytes() ? memory.take(sizeBytes) : null) {
                Block block = own == null ? arena : own;
                pipeline.run(
                        parts,
                        (part, slot) -> LaneContext.ofPart(stream, part, block, slotBytes, slot, memory),
                        phases);
            }
            return phases.timings(clock);
        });
    }

    /** Runs one piece of a job whose buffers lie in {@code block}. If it ends in a loop, {@code tripsLeft} hears how many may follow. */
    Timings run(Batch job, Block block, Piece piece, LongConsumer tripsLeft) {
        Timings timings = perform(() -> List.of(LaneContext.ofPiece(stream, job, block, memory)), contexts -> {
            if (piece.isFirst()) {
                transfers.upload(contexts);
            }
            var _ = contexts.getFirst().program().kernels().refresh();
            CudaWalk walk = new CudaWalk(tools, contexts.getFirst());
            phases.uploaded().mark(stream.handle);
            walk.run(piece.slices());
            Loop loop = piece.loop();
            if (loop != null && piece.repeats()) {
                walk.repeat(loop, Pieces.LENGTH);
            }
            phases.computed().mark(stream.handle);
            await(phases.computed());
            tripsLeft.accept(loop == null ? 0 : walk.tripsLeft(loop));
            if (piece.isLast()) {
                transfers.download(contexts);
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
        phases.close();
        if (pipeline != null) {
            pipeline.close();
        }
        longWait.close();
        pinned.free(staging.address());
        arena.close();
        stream.close();
    }

    /** Enqueues a launch's work and waits for it. The work marks the ends of its upload and its computation. */
    private Timings perform(Supplier<List<LaneContext>> opening, Consumer<List<LaneContext>> work) {
        return launch(() -> {
            List<LaneContext> contexts = opening.get();
            try {
                phases.started().mark(stream.handle);
                work.accept(contexts);
                phases.downloaded().mark(stream.handle);
                await(phases.downloaded());
            } catch (RuntimeException | Error e) {
                // What was enqueued still uses the buffers.
                stream.synchronize();
                throw e;
            } finally {
                contexts.forEach(LaneContext::close);
            }
            return phases.timings(clock);
        });
    }

    private Timings launch(Supplier<Timings> work) {
        launches.incrementAndGet();
        try {
            return faults.guard(work);
        } finally {
            launches.decrementAndGet();
        }
    }

    /** A graph would keep calling the stand-ins, so none is recorded until the program has its own kernels. */
    private void compute(LaneContext context) {
        CudaProgram program = context.program();
        Batch batch = context.batch();
        boolean mayReplay =
                program.kernels().refresh() && batch.jobs().getFirst().profile() == null;
        for (CudaProgram.Segment segment : program.segments()) {
            if (mayReplay && segment.paysAsGraph() && graphs.tryReplay(program, segment, context, batch.external())) {
                continue;
            }
            if (segment.isFirst()) {
                phases.uploaded().mark(stream.handle);
            }
            new CudaWalk(tools, context).run(segment.first(), segment.end());
            if (segment.isLast()) {
                phases.computed().mark(stream.handle);
            }
        }
    }

    /** No graph serves here, since a batch's addresses depend on the batches before it. */
    private void computeMixed(List<LaneContext> contexts) {
        phases.uploaded().mark(stream.handle);
        contexts.forEach(context -> new CudaWalk(tools, context).runAll());
        phases.computed().mark(stream.handle);
    }

    private static long downloadBytesOf(List<Batch> batches) {
        long total = 0;
        for (Batch batch : batches) {
            total += batch.count() * Buffer.totalBytes(batch.program().plan().downloads());
        }
        return total;
    }

    private void await(Event last) {
        if (spins) {
            last.await();
        } else {
            longWait.await(last);
        }
    }
}
