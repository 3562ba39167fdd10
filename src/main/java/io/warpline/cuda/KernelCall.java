package io.warpline.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.ops.Walk;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * Builds a kernel's parameters and launches it. Every parameter is 8 bytes or a struct of such fields. The driver copies
 * them at the launch, so one buffer serves all of a stream's calls.
 */
final class KernelCall {
    static final int WARP = 32;

    private static final int MAX_PARAMETERS = 32;
    private static final int MAX_PARAMETER_BYTES = 4096;
    private static final int THREADS_PER_ELEMENT_BLOCK = 256;

    private final CUstream stream;

    /** Twice the limit: the driver reads the whole of a struct, also if only its first fields are given. */
    private final MemorySegment values = Arena.ofAuto().allocate(2L * MAX_PARAMETER_BYTES, Long.BYTES);

    private final MemorySegment addresses = Arena.ofAuto().allocate(JAVA_LONG, MAX_PARAMETERS);
    private int count;
    private long usedBytes;

    KernelCall(CUstream stream) {
        this.stream = stream;
    }

    /** The fields of {@code walk.cuh}'s struct, up to its last axis in use. */
    static long[] encode(Walk walk) {
        int fieldsPerAxis = 1 + walk.operandCount();
        long[] fields = new long[(1 + walk.rank()) * fieldsPerAxis];
        fields[0] = walk.rank();
        for (int operand = 0; operand < walk.operandCount(); operand++) {
            fields[1 + operand] = walk.offset(operand, 0);
        }
        for (int axis = 0; axis < walk.rank(); axis++) {
            int first = (1 + axis) * fieldsPerAxis;
            fields[first] = walk.length(axis, 1);
            for (int operand = 0; operand < walk.operandCount(); operand++) {
                fields[first + 1 + operand] = walk.stride(operand, axis);
            }
        }
        return fields;
    }

    /** Starts a call with these addresses and integers. */
    KernelCall with(long... parameters) {
        count = 0;
        usedBytes = 0;
        for (long parameter : parameters) {
            struct(parameter);
        }
        return this;
    }

    KernelCall struct(long... fields) {
        addresses.setAtIndex(JAVA_LONG, count++, values.address() + usedBytes);
        MemorySegment.copy(fields, 0, values, JAVA_LONG, usedBytes, fields.length);
        usedBytes += (long) fields.length * Long.BYTES;
        return this;
    }

    /** Launches a kernel in which a thread handles one element. */
    void launchOver(Step.Kernel kernel, long elements) {
        launch(kernel, elements, THREADS_PER_ELEMENT_BLOCK);
    }

    void launch(Step.Kernel kernel, long threads, int threadsPerBlock) {
        int blocks = Math.toIntExact(Math.ceilDiv(threads, threadsPerBlock));
        Driver.check(JCudaDriver.cuLaunchKernel(
                kernel.function(),
                blocks,
                1,
                1,
                threadsPerBlock,
                1,
                1,
                0,
                stream,
                Driver.host(addresses.address()),
                null));
    }

    /** The size of the smallest group of threads that covers {@code count} and divides a block. */
    static long ceilPowerOfTwo(long count) {
        return Long.highestOneBit(2 * count - 1);
    }
}
