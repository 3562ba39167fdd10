package io.warpline.device;

import io.warpline.plan.Buffer;
import io.warpline.plan.Matrices;
import io.warpline.plan.Plan;
import io.warpline.work.Batch;
import org.jspecify.annotations.Nullable;

/** Where a launch's buffers lie on the device, each for all the jobs in turn. Its block has their slots, then the workspace. */
public final class Frame {
    /** What cuBLAS asks of a workspace, and more than any element needs. */
    public static final long ALIGNMENT = 256;

    private final int jobs;
    private final long[] addresses;
    private final long workspaceAddress;

    /** Null if the frame shows every matrix. */
    private final @Nullable Window window;

    private record Window(Batch batch, long first, long count) {}

    /** {@code external} has the address of each of the plan's {@linkplain Plan#external external} buffers. */
    public Frame(Layout layout, int jobs, long baseAddress, long[] external) {
        this.jobs = jobs;
        this.window = null;
        this.addresses = layout.addresses(jobs, baseAddress);
        this.workspaceAddress = baseAddress + layout.sizeBytes(jobs);
        for (int index = 0; index < external.length; index++) {
            addresses[layout.plan.external().get(index).index()] = external[index];
        }
    }

    private Frame(Frame whole, Window window) {
        this.jobs = whole.jobs;
        this.window = window;
        this.addresses = whole.addresses.clone();
        this.workspaceAddress = whole.workspaceAddress;
        for (Buffer buffer : window.batch().buffers()) {
            if (buffer.elementCount() > 0) {
                addresses[buffer.index()] = whole.address(
                        buffer, buffer.elementCount() / window.batch().count() * window.first());
            }
        }
    }

    private Frame(Frame all) {
        this.jobs = 1;
        this.window = all.window;
        this.addresses = all.addresses;
        this.workspaceAddress = all.workspaceAddress;
    }

    /** This frame as if its first job were alone in it. */
    public Frame forOneJob() {
        return jobs == 1 ? this : new Frame(this);
    }

    public static long align(long sizeBytes) {
        return Math.ceilDiv(sizeBytes, ALIGNMENT) * ALIGNMENT;
    }

    /** This frame of one job, as if a step's batch had only {@code count} of its matrices, from {@code first} on. */
    public Frame window(Batch batch, long first, long count) {
        return new Frame(this, new Window(batch, first, count));
    }

    /** How many matrices lie before the window. */
    public long skipped() {
        return window == null ? 0 : window.first();
    }

    public int jobs() {
        return jobs;
    }

    public long address(Buffer buffer) {
        return addresses[buffer.index()];
    }

    /** The address of one element, counted across all the jobs. */
    public long address(Buffer buffer, long element) {
        return address(buffer) + element * buffer.dtype().sizeBytes();
    }

    /** The address of one matrix, counted across all the jobs. */
    public long address(Matrices matrices, long item) {
        return address(matrices.buffer(), item * matrices.elementsEach());
    }

    /** The matrices of all the jobs together. */
    public long count(Matrices matrices) {
        return window == null ? matrices.count() * jobs : window.count();
    }

    /** The elements of all the jobs together. */
    public long elementCount(Buffer buffer) {
        if (window != null) {
            return buffer.elementCount() / window.batch().count() * window.count();
        }
        return buffer.isShared() ? buffer.elementCount() : buffer.elementCount() * jobs;
    }

    public long sizeBytes(Buffer buffer) {
        return elementCount(buffer) * buffer.dtype().sizeBytes();
    }

    /** 0 for {@link Buffer#NONE}. */
    public long addressOrNull(Buffer buffer) {
        return buffer.equals(Buffer.NONE) ? 0 : address(buffer);
    }

    public long workspaceAddress() {
        return workspaceAddress;
    }
}
