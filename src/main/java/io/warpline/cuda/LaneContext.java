package io.warpline.cuda;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.library.Cufft;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Block;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** One batch, a piece of a long job or a part of a job, on a stream: its device memory, and what its steps need. */
final class LaneContext implements LaunchContext, AutoCloseable {
    private final CudaStream stream;

    /** A window of the whole frame while a slice of a batch, or a step that runs once, is enqueued. */
    private Frame frame;

    private final DeviceMemory memory;
    private final Lane.Batch batch;

    /** What its job holds beyond this context. */
    private final long keptBytes;

    private final List<Block> borrowed = new ArrayList<>();
    private final Map<Cufft.Batch, Cufft.Transform> transforms = new HashMap<>();
    private final Arena hostMemory = Arena.ofConfined();
    private MemorySegment hostWorkspace = MemorySegment.NULL;
    private final long workspaceBytes;

    /** The largest block of the pool that a library has asked for. */
    private @Nullable Block scratch;

    /** A context for each batch, side by side in the lane's own {@code arena}. A lone batch that outgrows it takes a block of the pool. */
    static List<LaneContext> of(CudaStream stream, List<Lane.Batch> batches, Block arena, DeviceMemory memory) {
        Lane.Batch first = batches.getFirst();
        if (batches.size() == 1 && first.footprintBytes() > arena.sizeBytes()) {
            Block block = memory.take(first.footprintBytes());
            LaneContext launch = new LaneContext(stream, first, block.address(), block.sizeBytes(), 0, memory);
            launch.borrowed.add(block);
            return List.of(launch);
        }
        List<LaneContext> contexts = new ArrayList<>(batches.size());
        long offset = 0;
        for (Lane.Batch batch : batches) {
            long sizeBytes = batches.size() == 1 ? arena.sizeBytes() : batch.footprintBytes();
            Objects.checkFromIndexSize(offset, sizeBytes, arena.sizeBytes());
            contexts.add(new LaneContext(stream, batch, arena.address() + offset, sizeBytes, 0, memory));
            offset += sizeBytes;
        }
        return contexts;
    }

    /** For a piece of a long job, which has a block of its own. */
    static LaneContext ofPiece(CudaStream stream, Lane.Batch job, Block block, DeviceMemory memory) {
        return new LaneContext(stream, job, block.address(), block.sizeBytes(), block.sizeBytes(), memory);
    }

    /** For a part of a job, in one of the slots that its block is cut into. */
    static LaneContext ofPart(
            CudaStream stream, Lane.Batch part, Block block, long slotBytes, int slot, DeviceMemory memory) {
        return new LaneContext(stream, part, block.address() + slot * slotBytes, slotBytes, block.sizeBytes(), memory);
    }

    private LaneContext(
            CudaStream stream, Lane.Batch batch, long address, long sizeBytes, long keptBytes, DeviceMemory memory) {
        this.stream = stream;
        this.memory = memory;
        this.batch = batch;
        this.keptBytes = keptBytes;
        this.frame = new Frame(batch.program().layout(), batch.count(), address, batch.external());
        this.workspaceBytes = address + sizeBytes - frame.workspaceAddress();
    }

    Lane.Batch batch() {
        return batch;
    }

    CudaProgram program() {
        return (CudaProgram) batch.program();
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
            scratch = batch.count() > 1 ? memory.take(sizeBytes) : memory.takeScratch(sizeBytes, heldBytes());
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
    public Cufft.Transform transform(Cufft.Batch rows) {
        return transforms.computeIfAbsent(rows, stream.fftPlans::take);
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

    /** The device must have finished with it. */
    @Override
    public void close() {
        borrowed.forEach(Block::close);
        hostMemory.close();
        transforms.values().forEach(stream.fftPlans::release);
    }

    private long heldBytes() {
        return keptBytes
                + batch.program().layout().externalBytes()
                + borrowed.stream().mapToLong(Block::sizeBytes).sum();
    }
}
