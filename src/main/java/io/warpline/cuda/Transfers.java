package io.warpline.cuda;

import io.warpline.cuda.driver.ChunkedCopy;
import io.warpline.cuda.driver.Driver;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.MemorySource;
import io.warpline.device.Region;
import io.warpline.device.StartupException;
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

/**
 * Moves a launch's tensors between the host and the device.
 *
 * <p>A copy costs microseconds whatever its size. So small tensors are gathered in a pinned staging buffer, laid out as
 * on the device, and neighbouring buffers cross in one copy, however many jobs there are. If they are many and pinned, a
 * {@link RegionCopier} moves them instead. When the staging buffer is full, the lane waits for its copies, and fills it again.
 *
 * <p>Large tensors are pinned already and cross from where they lie, in chunks. A copy engine serves one stream until that has
 * nothing queued, so only one chunk is queued at a time, and other streams' copies get between them.
 */
final class Transfers implements AutoCloseable {
    /** The driver's limit for a copy of many runs. */
    private static final long MAX_PITCH_BYTES = Integer.MAX_VALUE;

    /** For 8,192 regions. A launch with more is staged. */
    private static final long TABLE_BYTES = 256 << 10;

    private static final long PINNED_BYTES = DeviceMemory.MAX_ARENA_BYTES + 2 * TABLE_BYTES;

    private final CUstream stream;
    private final MemorySource pinned;
    private final MemorySegment staging;
    private final MemorySegment tables;
    private final RegionCopier copier;
    private final StatusCopier statuses;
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

        List<Region> regionsOf(Lane.Buffers job) {
            return this == UP ? job.uploads() : job.downloads();
        }
    }

    Transfers(CUstream stream, MemorySource pinned, RegionCopier copier, StatusCopier statuses) {
        long address = pinned.allocate(PINNED_BYTES);
        if (address == 0) {
            throw new StartupException(
                    "Host memory cannot be pinned for the GPU. Free some, or raise the memory limit.");
        }
        this.stream = stream;
        this.pinned = pinned;
        this.copier = copier;
        this.statuses = statuses;
        MemorySegment memory = MemorySegment.ofAddress(address).reinterpret(PINNED_BYTES);
        this.staging = memory.asSlice(0, DeviceMemory.MAX_ARENA_BYTES);
        this.tables = memory.asSlice(DeviceMemory.MAX_ARENA_BYTES);
    }

    void upload(Plan plan, Frame frame, List<Lane.Buffers> jobs) {
        enqueue(plan, frame, jobs, Direction.UP);
    }

    /** Reuses the staging buffer, which is safe because the stream is past the upload by then. */
    void download(Plan plan, Frame frame, List<Lane.Buffers> jobs) {
        enqueue(plan, frame, jobs, Direction.DOWN);
    }

    /** Fetches a few words between a launch's upload and its download, and waits for them. They last until the next call. */
    MemorySegment read(long address, long sizeBytes) {
        MemorySegment words = tableOf(Direction.DOWN).asSlice(0, sizeBytes);
        Driver.check(JCudaDriver.cuMemcpyDtoHAsync(Driver.host(words), Driver.device(address), sizeBytes, stream));
        Driver.check(JCudaDriver.cuStreamSynchronize(stream));
        return words;
    }

    /** Hands out the staged results, once the stream is past the download. */
    void deliver() {
        arrivals.forEach(arrival -> arrival.target().copyFrom(arrival.staged()));
        arrivals.clear();
    }

    @Override
    public void close() {
        pinned.free(staging.address());
    }

    /** Each has its own, since the download's is written while the upload may still be waiting. */
    private MemorySegment tableOf(Direction direction) {
        return tables.asSlice(direction == Direction.UP ? 0 : TABLE_BYTES, TABLE_BYTES);
    }

    private void enqueue(Plan plan, Frame frame, List<Lane.Buffers> jobs, Direction direction) {
        List<Buffer> buffers = direction == Direction.UP ? plan.uploads() : plan.downloads();
        // A launch that failed may have left some, whose jobs have gone.
        arrivals.clear();
        queuedBytes = 0;
        spanOffset = 0;
        spanBytes = 0;
        int rows = jobs.getFirst().rows();
        boolean isStaged = rows > 1 || !copier.tryCopy(buffers, frame, jobs, direction, tableOf(direction));
        for (int index = 0; index < buffers.size(); index++) {
            Buffer buffer = buffers.get(index);
            long sizeBytes = rows * buffer.sizeBytes();
            for (int job = 0; job < jobs.size() && sizeBytes > 0; job++) {
                Region region = direction.regionsOf(jobs.get(job)).get(index);
                long address = frame.address(buffer, job * buffer.jobStride());
                if (sizeBytes > Lane.Buffers.MAX_HEAP_BYTES) {
                    boolean isStatuses = direction == Direction.DOWN && rows == 1 && plan.hasStatusesAt(index);
                    if (!isStatuses || !statuses.tryCopy(address, region)) {
                        copy(region, address, direction);
                    }
                } else if (isStaged) {
                    stage(region, address, sizeBytes, direction);
                }
            }
        }
        endSpan(direction);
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
        if (queuedBytes > ChunkedCopy.CHUNK_BYTES) {
            Driver.check(JCudaDriver.cuStreamSynchronize(stream));
            queuedBytes = sizeBytes;
        }
    }
}
