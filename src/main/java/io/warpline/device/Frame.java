package io.warpline.device;

import io.warpline.ops.Matrices;
import io.warpline.ops.Plan;
import io.warpline.ops.Value;

/** Where a launch's values lie in its one block of device memory: each for all the jobs in turn, then the workspace. */
public final class Frame {
    /** What cuBLAS asks of a workspace, and more than any element needs. */
    public static final long ALIGNMENT = 256;

    private final int jobs;
    private final long[] addresses;

    public Frame(Plan plan, int jobs, long baseAddress) {
        this.jobs = jobs;
        this.addresses = new long[plan.values().size() + 1];
        addresses[0] = baseAddress;
        for (Value value : plan.values()) {
            addresses[value.index() + 1] = addresses[value.index()] + align(value.sizeBytes() * jobs);
        }
    }

    public static long align(long sizeBytes) {
        return Math.ceilDiv(sizeBytes, ALIGNMENT) * ALIGNMENT;
    }

    static long valueBytes(Plan plan, int jobs) {
        return new Frame(plan, jobs, 0).workspaceAddress();
    }

    public int jobs() {
        return jobs;
    }

    public long address(Value value) {
        return addresses[value.index()];
    }

    /** The address of one element, counted across all the jobs. */
    public long address(Value value, long element) {
        return address(value) + element * value.dtype().sizeBytes();
    }

    /** The address of one matrix, counted across all the jobs. */
    public long address(Matrices matrices, long item) {
        return address(matrices.value(), item * matrices.elementsEach());
    }

    /** The matrices of all the jobs together. */
    public long count(Matrices matrices) {
        return matrices.count() * jobs;
    }

    /** The elements of all the jobs together. */
    public long elementCount(Value value) {
        return value.elementCount() * jobs;
    }

    public long sizeBytes(Value value) {
        return value.sizeBytes() * jobs;
    }

    public long workspaceAddress() {
        return addresses[addresses.length - 1];
    }
}
