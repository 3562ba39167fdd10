package io.warpline.cuda;

import io.warpline.cuda.driver.ChunkedCopy;
import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.EventClock;
import io.warpline.cuda.driver.FaultClassifier;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.library.FftPlans;
import io.warpline.cuda.library.Installation;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Block;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.plan.Buffer;
import io.warpline.work.Piece;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.JCudaDriver;

/** Runs launches on one stream: upload, compute, download, with an event between each. Other lanes overlap with it. */
final class CudaLane implements Lane {
    private final DeviceMemory memory;
    private final CudaStream stream;
    private final Block arena;
    private final Transfers transfers;
    private final EventClock clock = new EventClock();
    private final CUevent started = event(0);
    private final CUevent uploaded = event(0);
    private final CUevent computed;
    private final CUevent downloaded;
    private final CudaGraphCache graphs;
    private final Lock libraryLock;
    private final FaultClassifier faults;

    CudaLane(
            Kind kind,
            Installation libraries,
            DeviceMemory memory,
            GpuContext context,
            FftPlans fftPlans,
            Future<Kernel> copyRegions) {
        this.memory = memory;
        this.stream = new CudaStream(kind == Kind.SMALL, libraries, memory, fftPlans);
        this.arena = memory.keep(memory.arenaBytes());
        this.transfers = new Transfers(
                stream.handle,
                context.pinnedMemory(),
                new RegionCopier(copyRegions, context.pinnedRanges, stream.call));
        // Spinning saves a small launch the time to wake; through a large one it would only burn a core.
        int waiting = kind == Kind.SMALL ? 0 : CUevent_flags.CU_EVENT_BLOCKING_SYNC;
        this.computed = event(waiting);
        this.downloaded = event(waiting);
        this.graphs = new CudaGraphCache(stream, context, uploaded, computed);
        this.libraryLock = context.libraryLock();
        this.faults = context.faults;
    }

    @Override
    public Timings run(Program program, long[] external, List<Buffers> jobs) {
        Timings timings =
                perform(() -> LaunchContext.of(stream, program, external, jobs.size(), arena, memory), launch -> {
                    transfers.upload(program.plan(), launch.frame(), jobs);
                    compute((CudaProgram) program, launch, external);
                    if (jobs.size() * Buffer.totalBytes(program.plan().downloads()) > ChunkedCopy.CHUNK_BYTES) {
                        // Or the wait for the first chunk would spin through the whole computation.
                        await(computed);
                    }
                    transfers.download(program.plan(), launch.frame(), jobs);
                });
        transfers.deliver(program.plan(), jobs);
        return timings;
    }

    /** Runs one piece of a job whose values lie in {@code block}. */
    Timings run(CudaProgram program, Block block, long[] external, Buffers job, Piece piece) {
        List<Buffers> jobs = List.of(job);
        Timings timings = perform(() -> LaunchContext.ofPiece(stream, program, external, block, memory), launch -> {
            if (piece.isFirst()) {
                transfers.upload(program.plan(), launch.frame(), jobs);
            }
            mark(uploaded);
            withLibraries(() -> program.enqueue(launch, piece));
            mark(computed);
            await(computed);
            if (piece.isLast()) {
                transfers.download(program.plan(), launch.frame(), jobs);
            }
        });
        if (piece.isLast()) {
            transfers.deliver(program.plan(), jobs);
        }
        return timings;
    }

    @Override
    public void close() {
        graphs.close();
        for (CUevent event : List.of(started, uploaded, computed, downloaded)) {
            Driver.check(JCudaDriver.cuEventDestroy(event));
        }
        transfers.close();
        arena.close();
        stream.close();
    }

    /** Enqueues a launch's work and waits for it. The work marks the ends of its upload and its computation. */
    private Timings perform(Supplier<LaunchContext> opening, Consumer<LaunchContext> work) {
        return faults.guard(() -> {
            try (LaunchContext launch = opening.get()) {
                try {
                    mark(started);
                    work.accept(launch);
                    mark(downloaded);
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

    private void compute(CudaProgram program, LaunchContext launch, long[] external) {
        if (!program.isReplayable()) {
            withLibraries(() -> enqueue(program, launch));
        } else if (!program.plan().uploads().isEmpty() || !graphs.tryReplay(keyOf(program, launch, external), launch)) {
            enqueue(program, launch);
        }
    }

    private void withLibraries(Runnable calls) {
        libraryLock.lock();
        try {
            calls.run();
        } finally {
            libraryLock.unlock();
        }
    }

    private Timings timings() {
        return new Timings(
                clock.nanosBetween(started, uploaded),
                clock.nanosBetween(uploaded, computed),
                clock.nanosBetween(computed, downloaded));
    }

    private void enqueue(CudaProgram program, LaunchContext launch) {
        mark(uploaded);
        program.enqueue(launch);
        mark(computed);
    }

    private static CudaGraphCache.Key keyOf(CudaProgram program, LaunchContext launch, long[] external) {
        List<Long> addresses = new ArrayList<>(List.of(launch.frame().workspaceAddress()));
        for (long address : external) {
            addresses.add(address);
        }
        return new CudaGraphCache.Key(program, launch.frame().jobs(), addresses);
    }

    private static void await(CUevent event) {
        Driver.check(JCudaDriver.cuEventSynchronize(event));
    }

    private void mark(CUevent event) {
        Driver.check(JCudaDriver.cuEventRecord(event, stream.handle));
    }

    private static CUevent event(int flags) {
        CUevent event = new CUevent();
        Driver.check(JCudaDriver.cuEventCreate(event, flags));
        return event;
    }
}
