package io.warpline.cuda.steps;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.library.Cufft;
import io.warpline.cuda.library.LibraryContext;
import io.warpline.device.Block;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Frame;
import io.warpline.device.Program;
import io.warpline.plan.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import jcuda.driver.JCudaDriver;

/** One run of a program, or of a piece of it, on a stream: its device memory, and what its steps need. */
public final class LaunchContext implements LibraryContext, AutoCloseable {
    private final CudaStream stream;

    /** A window of the whole frame while a slice of a batch is enqueued. */
    private Frame frame;

    private final DeviceMemory memory;
    private final Program program;

    /** What a long job holds between its pieces. */
    private final long keptBytes;

    private final List<Block> borrowed = new ArrayList<>();
    private final Map<Cufft.Batch, Cufft.Transform> transforms = new HashMap<>();
    private final Arena hostMemory = Arena.ofConfined();
    private MemorySegment hostWorkspace = MemorySegment.NULL;
    private long workspaceAddress;
    private long workspaceBytes;

    /** Uses the lane's own {@code arena} if the launch fits it, and otherwise a block of the pool. */
    public static LaunchContext of(
            CudaStream stream, Program program, long[] external, int jobs, Block arena, DeviceMemory memory) {
        long footprintBytes = program.footprintBytes(jobs);
        if (footprintBytes <= arena.sizeBytes()) {
            return new LaunchContext(stream, program, external, jobs, arena, 0, memory);
        }
        Block block = memory.take(footprintBytes);
        LaunchContext launch = new LaunchContext(stream, program, external, jobs, block, 0, memory);
        launch.borrowed.add(block);
        return launch;
    }

    /** For a piece of a long job, which has a block of its own. */
    public static LaunchContext ofPiece(
            CudaStream stream, Program program, long[] external, Block block, DeviceMemory memory) {
        return new LaunchContext(stream, program, external, 1, block, block.sizeBytes(), memory);
    }

    private LaunchContext(
            CudaStream stream,
            Program program,
            long[] external,
            int jobs,
            Block block,
            long keptBytes,
            DeviceMemory memory) {
        this.stream = stream;
        this.memory = memory;
        this.program = program;
        this.keptBytes = keptBytes;
        this.frame = new Frame(program.layout(), jobs, block.address(), external);
        this.workspaceAddress = frame.workspaceAddress();
        this.workspaceBytes = block.address() + block.sizeBytes() - workspaceAddress;
    }

    @Override
    public CudaStream stream() {
        return stream;
    }

    @Override
    public Frame frame() {
        return frame;
    }

    /** A library says only now how much it wants. If that is more than the step expected, it comes from the pool. */
    @Override
    public long workspace(long sizeBytes) {
        if (sizeBytes > workspaceBytes) {
            // Merged jobs may need less when each is tried again alone.
            Block larger = frame.jobs() > 1 ? memory.take(sizeBytes) : memory.takeScratch(sizeBytes, heldBytes());
            borrowed.add(larger);
            workspaceAddress = larger.address();
            workspaceBytes = larger.sizeBytes();
        }
        return workspaceAddress;
    }

    @Override
    public MemorySegment hostWorkspace(long sizeBytes) {
        if (sizeBytes > hostWorkspace.byteSize()) {
            hostWorkspace = hostMemory.allocate(sizeBytes, Frame.ALIGNMENT);
        }
        return hostWorkspace;
    }

    /** Enqueues work that sees only a window of the frame. */
    public void within(Frame window, Consumer<LaunchContext> work) {
        Frame whole = frame;
        frame = window;
        try {
            work.accept(this);
        } finally {
            frame = whole;
        }
    }

    /** A plan that is this launch's until it closes. */
    Cufft.Transform transform(Cufft.Batch batch) {
        return transforms.computeIfAbsent(batch, stream.fftPlans::take);
    }

    /** Starts a kernel's call with these addresses and integers. */
    public KernelCall kernelWith(long... parameters) {
        return stream.call.with(parameters);
    }

    @Override
    public void copy(long source, long target, long sizeBytes) {
        Driver.check(
                JCudaDriver.cuMemcpyDtoDAsync(Driver.device(target), Driver.device(source), sizeBytes, stream.handle));
    }

    public void zero(Buffer value) {
        zero(frame.address(value), frame.sizeBytes(value));
    }

    public void zero(long address, long sizeBytes) {
        Driver.check(JCudaDriver.cuMemsetD8Async(Driver.device(address), (byte) 0, sizeBytes, stream.handle));
    }

    /** Copies the first job's elements to the others, twice as many each time. */
    public void repeat(Buffer value) {
        long totalBytes = frame.sizeBytes(value);
        for (long done = value.sizeBytes(); done < totalBytes; done *= 2) {
            copy(frame.address(value), frame.address(value) + done, Math.min(done, totalBytes - done));
        }
    }

    /** The stream must be idle. */
    @Override
    public void close() {
        borrowed.forEach(Block::close);
        hostMemory.close();
        transforms.values().forEach(stream.fftPlans::release);
    }

    private long heldBytes() {
        return keptBytes
                + program.layout().externalBytes()
                + borrowed.stream().mapToLong(Block::sizeBytes).sum();
    }
}
