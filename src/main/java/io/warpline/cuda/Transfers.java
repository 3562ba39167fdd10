package io.warpline.cuda;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.driver.ChunkedCopy;
import io.warpline.cuda.driver.Driver;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.Region;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/**
 * Moves a launch's tensors between the host and the device.
 *
 * <p>A copy costs microseconds whatever its size. So small tensors are gathered in a pinned staging buffer, laid out as on the
 * device, and neighbouring buffers cross in one copy, however many jobs there are. When the staging buffer is full, the lane waits
 * for its copies, and fills it again. If the tensors are pinned, and are many or belong to several batches, a {@link RegionCopier}
 * moves them instead.
 *
 * <p>Large tensors are pinned already and cross from where they lie, in chunks. A copy engine serves one stream until that has
 * nothing queued, so at most {@code maxQueuedBytes} are queued at a time, and other streams' copies get between them.
 */
final class Transfers {
    /** The driver's limit for a copy of many runs. */
    private static final long MAX_PITCH_BYTES = Integer.MAX_VALUE;

    private final CUstream stream;
    private final MemorySegment staging;
    private final long maxQueuedBytes;

    /** Null on a stream that runs no kernels. */
    private final @Nullable Kernels kernels;

    private long queuedBytes;

    /** The bytes that will cross in one copy, at this offset in the staging buffer and at this address on the device. */
    private long spanOffset;

    private long spanAddress;
    private long spanBytes;

    /** Downloads that are on their way to the staging buffer. */
    private final List<Arrival> arrivals = new ArrayList<>();

    private record Arrival(MemorySegment staged, Region target) {}

    enum Direction {
        UP,
        DOWN;

        List<Buffer> buffersOf(LaneContext context) {
            Plan plan = context.program().plan();
            return this == UP ? plan.uploads() : plan.downloads();
        }

        List<Region> regionsOf(Lane.Buffers job) {
            return this == UP ? job.uploads() : job.downloads();
        }
    }

    /** The kernels that copy. {@code tables} is pinned, with a half for each direction, since one is written while the other is waiting. */
    record Kernels(RegionCopier regions, StatusCopier statuses, MemorySegment tables) {
        boolean tryCopy(List<LaneContext> contexts, Direction direction) {
            long halfBytes = tables.byteSize() / 2;
            return regions.tryCopy(
                    contexts, direction, tables.asSlice(direction == Direction.UP ? 0 : halfBytes, halfBytes));
        }
    }

    /** {@code staging} is pinned, and holds at least one small tensor. */
    Transfers(CUstream stream, MemorySegment staging, long maxQueuedBytes, @Nullable Kernels kernels) {
        this.stream = stream;
        this.staging = staging;
        this.maxQueuedBytes = maxQueuedBytes;
        this.kernels = kernels;
    }

    void upload(List<LaneContext> contexts) {
        enqueue(contexts, Direction.UP);
    }

    /** Reuses the staging buffer, which is safe because the stream is past the upload by then. */
    void download(List<LaneContext> contexts) {
        enqueue(contexts, Direction.DOWN);
    }

    /** Fetches a few words between a launch's upload and its download, and waits for them. They last until the next call. */
    MemorySegment read(long address, long sizeBytes) {
        MemorySegment words =
                requireNonNull(kernels).tables().asSlice(kernels.tables().byteSize() / 2, sizeBytes);
        Driver.check(JCudaDriver.cuMemcpyDtoHAsync(Driver.host(words), Driver.device(address), sizeBytes, stream));
        Driver.check(JCudaDriver.cuStreamSynchronize(stream));
        return words;
    }

    /** Hands out the staged results, once the stream is past the download. */
    void deliver() {
        arrivals.forEach(arrival -> arrival.target().copyFrom(arrival.staged()));
        arrivals.clear();
    }

    private void enqueue(List<LaneContext> contexts, Direction direction) {
        // A launch that failed may have left some, whose jobs have gone.
        arrivals.clear();
        queuedBytes = 0;
        spanOffset = 0;
        spanBytes = 0;
        boolean isStack = contexts.getFirst().batch().jobs().getFirst().rows() > 1;
        boolean isStaged = isStack || kernels == null || !kernels.tryCopy(contexts, direction);
        for (LaneContext context : contexts) {
            enqueue(context, direction, isStaged);
        }
        endSpan(direction);
    }

    /** Copies a batch's large tensors. Unless the small ones are staged, the copier has moved them. */
    private void enqueue(LaneContext context, Direction direction, boolean isStaged) {
        Plan plan = context.program().plan();
        Frame frame = context.frame();
        List<Buffer> buffers = direction.buffersOf(context);
        List<Lane.Buffers> jobs = context.batch().jobs();
        int rows = jobs.getFirst().rows();
        for (int index = 0; index < buffers.size(); index++) {
            Buffer buffer = buffers.get(index);
            long sizeBytes = rows * buffer.sizeBytes();
            for (int job = 0; job < jobs.size() && sizeBytes > 0; job++) {
                Region region = direction.regionsOf(jobs.get(job)).get(index);
                long address = frame.address(buffer, job * buffer.jobStride());
                if (sizeBytes > Lane.Buffers.MAX_HEAP_BYTES) {
                    boolean isStatuses = direction == Direction.DOWN && rows == 1 && plan.hasStatusesAt(index);
                    if (!isStatuses || kernels == null || !kernels.statuses().tryCopy(address, region)) {
                        copy(region, address, direction);
                    }
                } else if (isStaged) {
                    stage(region, address, sizeBytes, direction);
                }
            }
        }
    }

    /** It joins the span if only the padding of a slot lies between them. */
    private void stage(Region region, long address, long sizeBytes, Direction direction) {
        long end = spanAddress + spanBytes;
        if (spanBytes == 0 || (address != end && address != Frame.align(end))) {
            endSpan(direction);
            spanAddress = address;
        }
        if (spanOffset + address - spanAddress + sizeBytes > staging.byteSize()) {
            endSpan(direction);
            Driver.check(JCudaDriver.cuStreamSynchronize(stream));
            deliver();
            spanOffset = 0;
            spanAddress = address;
        }
        MemorySegment staged = staging.asSlice(spanOffset + address - spanAddress, sizeBytes);
        spanBytes = address - spanAddress + sizeBytes;
        if (direction == Direction.UP) {
            region.copyTo(staged);
        } else {
            arrivals.add(new Arrival(staged, region));
        }
    }

    private void endSpan(Direction direction) {
        copy(staging.asSlice(spanOffset, spanBytes), spanAddress, direction);
        spanOffset = Frame.align(spanOffset + spanBytes);
        spanBytes = 0;
    }

    /** Short runs go many to a call. */
    private void copy(Region host, long deviceAddress, Direction direction) {
        long perCall = host.runs() > 1 && host.pitchBytes() <= MAX_PITCH_BYTES
                ? Math.max(1, ChunkedCopy.CHUNK_BYTES / host.runBytes())
                : 1;
        for (long first = 0; first < host.runs(); first += perCall) {
            long runs = Math.min(perCall, host.runs() - first);
            long address = deviceAddress + first * host.runBytes();
            if (runs == 1) {
                copy(host.run(first), address, direction);
            } else {
                copyRuns(host, first, runs, address, direction);
            }
        }
    }

    private void copyRuns(Region host, long first, long runs, long deviceAddress, Direction direction) {
        Pointer start = Driver.host(
                host.memory().asSlice(first * host.pitchBytes(), (runs - 1) * host.pitchBytes() + host.runBytes()));
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.WidthInBytes = host.runBytes();
        copy.Height = runs;
        if (direction == Direction.UP) {
            copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
            copy.srcHost = start;
            copy.srcPitch = host.pitchBytes();
            copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
            copy.dstDevice = Driver.device(deviceAddress);
            copy.dstPitch = host.runBytes();
        } else {
            copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
            copy.srcDevice = Driver.device(deviceAddress);
            copy.srcPitch = host.runBytes();
            copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
            copy.dstHost = start;
            copy.dstPitch = host.pitchBytes();
        }
        awaitRoom(runs * host.runBytes());
        Driver.check(JCudaDriver.cuMemcpy2DAsync(copy, stream));
    }

    private void copy(MemorySegment host, long deviceAddress, Direction direction) {
        ChunkedCopy.forEachChunk(host, deviceAddress, (chunk, device, size) -> {
            awaitRoom(size);
            return direction == Direction.UP
                    ? JCudaDriver.cuMemcpyHtoDAsync(device, chunk, size, stream)
                    : JCudaDriver.cuMemcpyDtoHAsync(chunk, device, size, stream);
        });
    }

    /** It spins, since a chunk crosses in less time than a thread takes to wake. */
    private void awaitRoom(long sizeBytes) {
        queuedBytes += sizeBytes;
        if (queuedBytes > maxQueuedBytes) {
            Driver.check(JCudaDriver.cuStreamSynchronize(stream));
            queuedBytes = sizeBytes;
        }
    }
}
