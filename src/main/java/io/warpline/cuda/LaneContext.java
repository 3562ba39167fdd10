package io.warpline.cuda;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.library.Cufft;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Block;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Frame;
import io.warpline.device.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** One run of a program, or of a piece of it, on a stream: its device memory, and what its steps need. */
final class LaneContext implements LaunchContext, AutoCloseable {
    private final CudaStream stream;

    /** A window of the whole frame while a slice of a batch, or a step that runs once, is enqueued. */
    private Frame frame;

    private final DeviceMemory memory;
    private final Program program;
    private final int jobs;

    /** What a long job holds between its pieces. */
    private final long keptBytes;

    private final List<Block> borrowed = new ArrayList<>();
    private final Map<Cufft.Batch, Cufft.Transform> transforms = new HashMap<>();
    private final Arena hostMemory = Arena.ofConfined();
    private MemorySegment hostWorkspace = MemorySegment.NULL;
    private final long workspaceBytes;

    /** The largest block of the pool that a library has asked for. */
    private @Nullable Block scratch;

    /** Uses the lane's own {@code arena} if the launch fits it, and otherwise a block of the pool. */
    static LaneContext of(
            CudaStream stream, Program program, long[] external, int jobs, Block arena, DeviceMemory memory) {
        long footprintBytes = program.footprintBytes(jobs);
        if (footprintBytes <= arena.sizeBytes()) {
            return new LaneContext(stream, program, external, jobs, arena, 0, memory);
        }
        Block block = memory.take(footprintBytes);
        LaneContext launch = new LaneContext(stream, program, external, jobs, block, 0, memory);
        launch.borrowed.add(block);
        return launch;
    }

    /** For a piece of a long job, which has a block of its own. */
    static LaneContext ofPiece(CudaStream stream, Program program, long[] external, Block block, DeviceMemory memory) {
        return new LaneContext(stream, program, external, 1, block, block.sizeBytes(), memory);
    }

    private LaneContext(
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
        this.jobs = jobs;
        this.keptBytes = keptBytes;
        this.frame = new Frame(program.layout(), jobs, block.address(), external);
        this.workspaceBytes = block.address() + block.sizeBytes() - frame.workspaceAddress();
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
        // A CUDA graph relies on it that a step which asks for no more than it expected always gets this address.
        if (sizeBytes <= workspaceBytes) {
            return frame.workspaceAddress();
        }
        if (scratch == null || sizeBytes > scratch.sizeBytes()) {
            // Merged jobs may need less when each is tried again alone.
            scratch = jobs > 1 ? memory.take(sizeBytes) : memory.takeScratch(sizeBytes, heldBytes());
            borrowed.add(scratch);
        }
        return scratch.address();
    }

    @Override
    public MemorySegment hostWorkspace(long sizeBytes) {
        if (sizeBytes > hostWorkspace.byteSize()) {
            hostWorkspace = hostMemory.allocate(sizeBytes, Frame.ALIGNMENT);
        }
        return hostWorkspace;
    }

    @Override
    public void within(Frame window, Consumer<LaunchContext> work) {
        Frame whole = frame;
        frame = window;
        try {
            work.accept(this);
        } finally {
            frame = whole;
        }
    }

    @Override
    public Cufft.Transform transform(Cufft.Batch batch) {
        return transforms.computeIfAbsent(batch, stream.fftPlans::take);
    }

    @Override
    public KernelCall kernelWith(long... parameters) {
        return stream.call.with(parameters);
    }

    @Override
    public void copy(long source, long target, long sizeBytes) {
        Driver.check(
                JCudaDriver.cuMemcpyDtoDAsync(Driver.device(target), Driver.device(source), sizeBytes, stream.handle));
    }

    @Override
    public void zero(long address, long sizeBytes) {
        Driver.check(JCudaDriver.cuMemsetD8Async(Driver.device(address), (byte) 0, sizeBytes, stream.handle));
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
