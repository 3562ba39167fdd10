package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.device.Lane;
import io.warpline.device.MemorySource;
import io.warpline.device.StartupException;
import io.warpline.ops.Plan;
import io.warpline.ops.Value;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * Moves a launch's tensors between the host and the device.
 *
 * <p>A copy costs microseconds whatever its size. So small tensors are gathered in a pinned staging buffer, laid out as
 * on the device, and neighbouring values cross in one copy, however many jobs there are. Large tensors are pinned
 * already and cross from where they lie, in chunks, so that other streams' copies can get between them.
 */
final class Transfers implements AutoCloseable {
    private static final long CHUNK_BYTES = 4L << 20;

    private final CUstream stream;
    private final MemorySource pinned;
    private final MemorySegment staging;

    private interface Direction {
        void copy(long hostAddress, long deviceAddress, long sizeBytes);
    }

    Transfers(CUstream stream, MemorySource pinned) {
        long address = pinned.allocate(Lane.MERGE_BYTES);
        if (address == 0) {
            throw new StartupException(
                    "Host memory cannot be pinned for the GPU. Free some, or raise the memory limit.");
        }
        this.stream = stream;
        this.pinned = pinned;
        this.staging = MemorySegment.ofAddress(address).reinterpret(Lane.MERGE_BYTES);
    }

    void upload(Plan plan, Frame frame, List<Lane.Buffers> jobs) {
        forEachStaged(plan.inputs(), jobs, Lane.Buffers::inputs, (own, staged) -> staged.copyFrom(own));
        enqueue(
                plan.inputs(),
                frame,
                jobs,
                Lane.Buffers::inputs,
                (host, device, size) -> Driver.check(
                        JCudaDriver.cuMemcpyHtoDAsync(Driver.device(device), Driver.host(host), size, stream)));
    }

    /** Reuses the staging buffer, which is safe because the stream is past the upload by then. */
    void download(Plan plan, Frame frame, List<Lane.Buffers> jobs) {
        enqueue(
                plan.downloads(),
                frame,
                jobs,
                Lane.Buffers::downloads,
                (host, device, size) -> Driver.check(
                        JCudaDriver.cuMemcpyDtoHAsync(Driver.host(host), Driver.device(device), size, stream)));
    }

    /** Hands out the staged results, once the stream is past the download. */
    void deliver(Plan plan, List<Lane.Buffers> jobs) {
        forEachStaged(plan.downloads(), jobs, Lane.Buffers::downloads, MemorySegment::copyFrom);
    }

    @Override
    public void close() {
        pinned.free(staging.address());
    }

    private static boolean isStaged(Value value) {
        return value.sizeBytes() <= Lane.Buffers.MAX_HEAP_BYTES;
    }

    /** Pairs each job's own segment with its place in the staging buffer. */
    private void forEachStaged(
            List<Value> values,
            List<Lane.Buffers> jobs,
            Function<Lane.Buffers, List<MemorySegment>> side,
            BiConsumer<MemorySegment, MemorySegment> action) {
        long offset = 0;
        for (int index = 0; index < values.size(); index++) {
            long size = values.get(index).sizeBytes();
            if (isStaged(values.get(index))) {
                for (Lane.Buffers job : jobs) {
                    action.accept(side.apply(job).get(index), staging.asSlice(offset, size));
                    offset += size;
                }
                offset = Frame.align(offset);
            }
        }
    }

    private void enqueue(
            List<Value> values,
            Frame frame,
            List<Lane.Buffers> jobs,
            Function<Lane.Buffers, List<MemorySegment>> side,
            Direction direction) {
        long runOffset = 0;
        long runAddress = 0;
        long runBytes = 0;
        for (int index = 0; index < values.size(); index++) {
            Value value = values.get(index);
            long size = value.sizeBytes();
            if (!isStaged(value)) {
                for (int job = 0; job < jobs.size(); job++) {
                    copy(
                            side.apply(jobs.get(job)).get(index).asSlice(0, size),
                            frame.address(value) + job * size,
                            direction);
                }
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

    private static void copy(MemorySegment host, long deviceAddress, Direction direction) {
        if (!host.isNative()) {
            throw new IllegalArgumentException("A tensor of " + host.byteSize() + " bytes is on the heap");
        }
        for (long done = 0; done < host.byteSize(); done += CHUNK_BYTES) {
            direction.copy(host.address() + done, deviceAddress + done, Math.min(CHUNK_BYTES, host.byteSize() - done));
        }
    }
}
