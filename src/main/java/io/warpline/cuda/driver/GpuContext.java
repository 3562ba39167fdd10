package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.Futures;
import io.warpline.device.MemorySource;
import io.warpline.device.NativeFunction;
import io.warpline.problem.Problem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A GPU's primary context. A context is current per OS thread, so only threads that have joined it may call CUDA. */
public final class GpuContext implements AutoCloseable {
    /** Several, so that pinning gigabytes for one job does not queue the allocations of others. */
    private static final int ALLOCATOR_THREADS = 4;

    private static final int COPIER_THREADS = 2;

    public final PinnedRanges pinnedRanges;

    /** How many lanes have a launch under way. */
    public final AtomicInteger launches = new AtomicInteger();

    /** As {@link Card} has it. */
    public final int architecture;

    /** Every call that a job may depend on goes through it, and outside {@link #loading}. */
    public final FaultClassifier faults;

    private final FaultClassifier.Controls selfTest;
    private final CUdevice device;
    private final CUcontext context = new CUcontext();
    private final ReadWriteLock waitsAndRecordings = new ReentrantReadWriteLock();
    private final ExecutorService allocators;
    private final ExecutorService copiers;

    /** Throws unless the self-test passes. {@code newSelfTest} is called on a thread of the context. */
    public GpuContext(
            Card card, PinnedRanges pinnedRanges, Function<GpuContext, FaultClassifier.Controls> newSelfTest) {
        this.pinnedRanges = pinnedRanges;
        this.architecture = card.architecture();
        this.device = card.device();
        Driver.check(JCudaDriver.cuDevicePrimaryCtxRetain(context, device));
        this.allocators = newThreads("allocator", ALLOCATOR_THREADS);
        this.copiers = newThreads("copier", COPIER_THREADS);
        try {
            this.selfTest = on(allocators, () -> {
                FaultClassifier.Controls test = newSelfTest.apply(this);
                test.runKernel();
                test.callLibraries();
                return test;
            });
        } catch (RuntimeException e) {
            var _ = release();
            throw e;
        }
        this.faults = new FaultClassifier(selfTest);
    }

    /** Makes this context current on the calling platform thread, for good. */
    public void join() {
        Driver.check(JCudaDriver.cuCtxSetCurrent(context));
    }

    /** They start now. One that a task started would inherit the priority of that task's thread, which may be low. */
    public ExecutorService newThreads(String role, int count) {
        var factory = Thread.ofPlatform().daemon().name("cuda-" + role + "-", 0).factory();
        ThreadPoolExecutor threads = new ThreadPoolExecutor(
                count,
                count,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> factory.newThread(() -> {
                    // Unchecked, so that the thread lives to run its task, whose first call then reports the error.
                    JCudaDriver.cuCtxSetCurrent(context);
                    work.run();
                }));
        threads.prestartAllCoreThreads();
        return threads;
    }

    /** For a call to cuSOLVER or cuFFT, which might wait for the whole device. That fails while a graph is being recorded. */
    public Lock libraryLock() {
        return waitsAndRecordings.readLock();
    }

    public Lock recordingLock() {
        return waitsAndRecordings.writeLock();
    }

    /** Runs one call that loads code at a time. The driver queues them anyway, and compute-sanitizer hangs if they overlap. */
    public synchronized <T> T loading(Supplier<T> call) {
        libraryLock().lock();
        try {
            return call.get();
        } finally {
            libraryLock().unlock();
        }
    }

    /**
     * Copies for any thread, and waits. Each chunk queues by itself, so a small tensor never waits for the whole of a large one.
     * The default stream is free for this, since no lane's stream waits for it.
     */
    public void copy(MemorySegment host, long deviceAddress, ChunkedCopy.Copy copy) {
        ChunkedCopy.forEachChunk(
                host,
                deviceAddress,
                (chunk, device, size) -> guardedOn(copiers, () -> {
                    Driver.check(copy.of(chunk, device, size));
                    Driver.check(JCudaDriver.cuStreamSynchronize(new CUstream()));
                    return CUresult.CUDA_SUCCESS;
                }));
    }

    public MemorySource deviceMemory() {
        return new Source(
                size -> {
                    CUdeviceptr pointer = new CUdeviceptr();
                    Driver.check(JCudaDriver.cuMemAlloc(pointer, size));
                    return Driver.addressOf(pointer);
                },
                address -> JCudaDriver.cuMemFree(Driver.device(address)));
    }

    /** Page-locked host memory, which every GPU can reach at the same address. */
    public MemorySource pinnedMemory() {
        // JCuda's own call wraps the memory in a ByteBuffer, and so fails from 2 GiB up.
        NativeFunction hostAlloc = new NativeFunction(
                NativeLibraries.open(NativeLibraries.DRIVER).orElseThrow(), "cuMemHostAlloc", "i:pli");
        return new PinnedSource(
                size -> {
                    try (Arena arena = Arena.ofConfined()) {
                        MemorySegment address = arena.allocate(JAVA_LONG);
                        Driver.check((int) hostAlloc.call(address, size, JCudaDriver.CU_MEMHOSTALLOC_PORTABLE));
                        long pinned = address.get(JAVA_LONG, 0);
                        pinnedRanges.add(pinned, size);
                        return pinned;
                    }
                },
                address -> {
                    pinnedRanges.remove(address);
                    return JCudaDriver.cuMemFreeHost(Driver.host(address));
                });
    }

    @Override
    public void close() {
        Futures.join(CompletableFuture.runAsync(selfTest::close, allocators));
        Driver.check(release());
    }

    private int release() {
        allocators.close();
        copiers.close();
        return JCudaDriver.cuDevicePrimaryCtxRelease(device);
    }

    private <T> T guardedOn(ExecutorService threads, Supplier<T> calls) {
        return on(threads, () -> faults.guard(calls));
    }

    private static <T> T on(ExecutorService threads, Supplier<T> calls) {
        return Futures.join(CompletableFuture.supplyAsync(calls, threads));
    }

    /** Hands each call to a thread of this context. */
    private class Source implements MemorySource {
        private final LongUnaryOperator allocate;
        private final LongToIntFunction free;

        /** {@code free} returns the driver's result. */
        Source(LongUnaryOperator allocate, LongToIntFunction free) {
            this.allocate = allocate;
            this.free = free;
        }

        @Override
        public long allocate(long sizeBytes) {
            try {
                return guardedOn(allocators, () -> allocate.applyAsLong(sizeBytes));
            } catch (Problem noMemory) {
                return 0;
            }
        }

        @Override
        public void free(long address) {
            var _ = guardedOn(allocators, () -> {
                Driver.check(free.applyAsInt(address));
                return address;
            });
        }
    }

    /** Memory that it pins stays out of {@link #pinnedRanges}, since only copies are sure to reach that at the host's address. */
    private final class PinnedSource extends Source {
        PinnedSource(LongUnaryOperator allocate, LongToIntFunction free) {
            super(allocate, free);
        }

        /** The memory is a client's, so no result counts against the GPU. */
        @Override
        public boolean pin(MemorySegment memory) {
            return on(
                            allocators,
                            () -> JCudaDriver.cuMemHostRegister(
                                    Driver.host(memory), memory.byteSize(), JCudaDriver.CU_MEMHOSTREGISTER_PORTABLE))
                    == CUresult.CUDA_SUCCESS;
        }

        @Override
        public void unpin(MemorySegment memory) {
            var _ = guardedOn(allocators, () -> {
                Driver.check(JCudaDriver.cuMemHostUnregister(Driver.host(memory)));
                return memory;
            });
        }
    }
}
