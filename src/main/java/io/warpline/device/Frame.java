package io.warpline.device;

import io.warpline.plan.Buffer;
import io.warpline.plan.Matrices;
import io.warpline.plan.Plan;
import io.warpline.work.Batch;
import org.jspecify.annotations.Nullable;

/** Where a launch's values lie on the device, each for all the jobs in turn. Its block has their slots, then the workspace. */
public final class Frame {
    /** What cuBLAS asks of a workspace, and more than any element needs. */
    public static final long ALIGNMENT = 256;

    private final int jobs;
    private final long[] addresses;
    private final long workspaceAddress;

    /** Null if the frame shows every matrix. */
    private final @Nullable Window window;

    private record Window(Batch batch, long first, long count) {}

    /** {@code external} has the address of each of the plan's {@linkplain Plan#external external} values. */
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
        for (Buffer value : window.batch().values()) {
            if (value.elementCount() > 0) {
                addresses[value.index()] = whole.address(
                        value, value.elementCount() / window.batch().count() * window.first());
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

    public long address(Buffer value) {
        return addresses[value.index()];
    }

    /** The address of one element, counted across all the jobs. */
    public long address(Buffer value, long element) {
        return address(value) + element * value.dtype().sizeBytes();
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
    public long elementCount(Buffer value) {
        if (window != null) {
            return value.elementCount() / window.batch().count() * window.count();
        }
        return value.isShared() ? value.elementCount() : value.elementCount() * jobs;
    }

    public long sizeBytes(Buffer value) {
        return elementCount(value) * value.dtype().sizeBytes();
    }

    public long workspaceAddress() {
        return workspaceAddress;
    }
}
