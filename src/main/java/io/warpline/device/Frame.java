package io.warpline.device;

import io.warpline.ops.Matrices;
import io.warpline.ops.Plan;
import io.warpline.ops.Value;

/** Where a launch's values lie on the device, each for all the jobs in turn. Its block has their slots, then the workspace. */
public final class Frame {
    /** What cuBLAS asks of a workspace, and more than any element needs. */
    public static final long ALIGNMENT = 256;

    private final int jobs;
    private final long[] addresses;
    private final long workspaceAddress;

    /** {@code external} has the address of each of the plan's {@linkplain Plan#external external} values. */
    public Frame(Layout layout, int jobs, long baseAddress, long[] external) {
        this.jobs = jobs;
        this.addresses = layout.addresses(jobs, baseAddress);
        this.workspaceAddress = baseAddress + layout.sizeBytes(jobs);
        for (int index = 0; index < external.length; index++) {
            addresses[layout.plan.external().get(index).index()] = external[index];
        }
    }

    public static long align(long sizeBytes) {
        return Math.ceilDiv(sizeBytes, ALIGNMENT) * ALIGNMENT;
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
        return value.shared() ? value.elementCount() : value.elementCount() * jobs;
    }

    public long sizeBytes(Value value) {
        return elementCount(value) * value.dtype().sizeBytes();
    }

    public long workspaceAddress() {
        return workspaceAddress;
    }
}
