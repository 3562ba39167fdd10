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
import java.util.List;
import java.util.function.BiConsumer;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * Moves a launch's tensors between the host and the device.
 *
 * <p>A copy costs microseconds whatever its size. So small tensors are gathered in a pinned staging buffer, laid out as
 * on the device, and neighbouring values cross in one copy, however many jobs there are. If they are many and pinned, a
 * {@link RegionCopier} moves them instead.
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
    private long queuedBytes;

    /** Whether the small tensors of the latest upload or download pass through the staging buffer. */
    private boolean isStaged;

    enum Direction {
        UP,
        DOWN;

        List<Region> regionsOf(Lane.Buffers job) {
            return this == UP ? job.uploads() : job.downloads();
        }
    }

    Transfers(CUstream stream, MemorySource pinned, RegionCopier copier) {
        long address = pinned.allocate(PINNED_BYTES);
        if (address == 0) {
            throw new StartupException(
                    "Host memory cannot be pinned for the GPU. Free some, or raise the memory limit.");
        }
        this.stream = stream;
        this.pinned = pinned;
        this.copier = copier;
        MemorySegment memory = MemorySegment.ofAddress(address).reinterpret(PINNED_BYTES);
        this.staging = memory.asSlice(0, DeviceMemory.MAX_ARENA_BYTES);
        this.tables = memory.asSlice(DeviceMemory.MAX_ARENA_BYTES);
    }

    void upload(Plan plan, Frame frame, List<Lane.Buffers> jobs) {
        isStaged = !copier.tryCopy(plan.uploads(), frame, jobs, Direction.UP, tableOf(Direction.UP));
        forEachStaged(plan.uploads(), jobs, Direction.UP, Region::copyTo);
        enqueue(plan.uploads(), frame, jobs, Direction.UP);
    }

    /** Reuses the staging buffer, which is safe because the stream is past the upload by then. */
    void download(Plan plan, Frame frame, List<Lane.Buffers> jobs) {
        isStaged = !copier.tryCopy(plan.downloads(), frame, jobs, Direction.DOWN, tableOf(Direction.DOWN));
        enqueue(plan.downloads(), frame, jobs, Direction.DOWN);
    }

    /** Hands out the staged results, once the stream is past the download. */
    void deliver(Plan plan, List<Lane.Buffers> jobs) {
        forEachStaged(plan.downloads(), jobs, Direction.DOWN, Region::copyFrom);
    }

    @Override
    public void close() {
        pinned.free(staging.address());
    }

    /** Each has its own, since the download's is written while the upload may still be waiting. */
    private MemorySegment tableOf(Direction direction) {
        return tables.asSlice(direction == Direction.UP ? 0 : TABLE_BYTES, TABLE_BYTES);
    }

    /** Pairs each job's own region with its place in the staging buffer. */
    private void forEachStaged(
            List<Buffer> values,
            List<Lane.Buffers> jobs,
            Direction direction,
            BiConsumer<Region, MemorySegment> action) {
        long offset = 0;
        for (int index = 0; index < values.size(); index++) {
            long size = values.get(index).sizeBytes();
            if (isStaged && Lane.Buffers.isSmall(values.get(index))) {
                for (Lane.Buffers job : jobs) {
                    action.accept(direction.regionsOf(job).get(index), staging.asSlice(offset, size));
                    offset += size;
                }
                offset = Frame.align(offset);
            }
        }
    }

    private void enqueue(List<Buffer> values, Frame frame, List<Lane.Buffers> jobs, Direction direction) {
        queuedBytes = 0;
        long runOffset = 0;
        long runAddress = 0;
        long runBytes = 0;
        for (int index = 0; index < values.size(); index++) {
            Buffer value = values.get(index);
            long size = value.sizeBytes();
            if (!Lane.Buffers.isSmall(value)) {
                for (int job = 0; job < jobs.size(); job++) {
                    copy(direction.regionsOf(jobs.get(job)).get(index), frame.address(value) + job * size, direction);
                }
                continue;
            }
            if (!isStaged) {
                continue;
            }
            if (frame.address(value) != runAddress + Frame.align(runBytes)) {
                copy(staging.asSlice(runOffset, runBytes), runAddress, direction);
                runOffset += Frame.align(runBytes);
                runAddress = frame.address(value);
                runBytes = 0;
            }
            runBytes = Frame.align(runBytes) + frame.sizeBytes(value);
        }
        copy(staging.asSlice(runOffset, runBytes), runAddress, direction);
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
