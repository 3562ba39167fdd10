package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.plan.LoopNest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import jcuda.Pointer;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/**
 * Builds a kernel's parameters and puts it on a stream. Every parameter is 8 bytes or a struct of such fields. The driver copies
 * them at once, so one buffer serves all of a stream's calls.
 */
public class KernelCall {
    public static final int WARP = 32;

    /** The widest access to memory, and the alignment that it needs. */
    public static final int PACK_BYTES = 16;

    /** The least that the memory reads or writes. */
    public static final int SECTOR_BYTES = 32;

    /** The shared memory that every card can give a block. */
    public static final int PORTABLE_SHARED_BYTES = 64 << 10;

    private static final int MAX_PARAMETERS = 32;
    private static final int MAX_PARAMETER_BYTES = 4096;
    private static final int THREADS_PER_ELEMENT_BLOCK = 256;

    private final CUstream stream;

    /** The parameters' addresses, and then their values. It is filled on the heap, which is quick before the JIT compiler has run. */
    private final long[] words = new long[MAX_PARAMETERS + MAX_PARAMETER_BYTES / Long.BYTES];

    /** With room to spare: the driver reads the whole of a struct, also if only its first fields are given. */
    private final MemorySegment memory = Arena.ofAuto().allocate(JAVA_LONG, 2L * words.length);

    private final LongBuffer buffer =
            memory.asByteBuffer().order(ByteOrder.nativeOrder()).asLongBuffer();
    private final long address = memory.address();
    private final Pointer pointer = Driver.host(address);
    /** Made when first needed, since only a new driver has its function. */
    private @Nullable OverlappingLaunch overlapping;

    private boolean isChaining;
    private boolean followsLink;
    private int count;
    private int usedWords;

    public KernelCall(CUstream stream) {
        this.stream = stream;
    }

    /** The fields of {@code loop_nest.cuh}'s struct, up to its last axis in use. */
    public static long[] encode(LoopNest nest) {
        int fieldsPerAxis = 1 + nest.operandCount();
        long[] fields = new long[(1 + nest.rank()) * fieldsPerAxis];
        fields[0] = nest.rank();
        for (int operand = 0; operand < nest.operandCount(); operand++) {
            fields[1 + operand] = nest.offset(operand, 0);
        }
        for (int axis = 0; axis < nest.rank(); axis++) {
            int first = (1 + axis) * fieldsPerAxis;
            fields[first] = nest.length(axis, 1);
            for (int operand = 0; operand < nest.operandCount(); operand++) {
                fields[first + 1 + operand] = nest.stride(operand, axis);
            }
        }
        return fields;
    }

    /** The same, with another length for one axis. */
    public static long[] encode(LoopNest nest, int axis, long length) {
        long[] fields = encode(nest);
        fields[(1 + axis) * (1 + nest.operandCount())] = length;
        return fields;
    }

    /** Starts a call with these addresses and integers. */
    public KernelCall with(long... parameters) {
        count = 0;
        usedWords = MAX_PARAMETERS;
        return and(parameters);
    }

    /** Adds more of them. */
    public KernelCall and(long... parameters) {
        for (long parameter : parameters) {
            words[count++] = address + (long) usedWords * Long.BYTES;
            words[usedWords++] = parameter;
        }
        return this;
    }

    public KernelCall struct(long... fields) {
        words[count++] = address + (long) usedWords * Long.BYTES;
        System.arraycopy(fields, 0, words, usedWords, fields.length);
        usedWords += fields.length;
        return this;
    }

    /**
     * Starts or ends a run of kernels that all begin as {@code overlap.cuh} says, with nothing else between them on the stream. Each but
     * the first may then start early. Starting a run that has been started does nothing.
     */
    public void chain(boolean starts) {
        isChaining = starts;
        followsLink &= starts;
    }

    /** For a kernel in which a thread handles one element. */
    public void enqueueOver(Kernel kernel, long elements) {
        enqueue(kernel, elements, THREADS_PER_ELEMENT_BLOCK);
    }

    public void enqueue(Kernel kernel, long threads, int threadsPerBlock) {
        enqueue(kernel, threads, threadsPerBlock, 0);
    }

    public void enqueue(Kernel kernel, long threads, int threadsPerBlock, int sharedBytes) {
        buffer.put(0, words, 0, usedWords);
        int blocks = Math.toIntExact(Math.ceilDiv(threads, threadsPerBlock));
        if (followsLink) {
            if (overlapping == null) {
                overlapping = new OverlappingLaunch(Driver.addressOf(stream));
            }
            overlapping.enqueue(kernel, blocks, threadsPerBlock, sharedBytes, address);
            return;
        }
        followsLink = isChaining;
        Driver.check(JCudaDriver.cuLaunchKernel(
                kernel.function(), blocks, 1, 1, threadsPerBlock, 1, 1, sharedBytes, stream, pointer, null));
    }

    public static int wholeWarps(int threads) {
        return Math.ceilDiv(threads, WARP) * WARP;
    }

    /** The least power of two from {@code count} up. */
    public static long ceilPowerOfTwo(long count) {
        return Long.highestOneBit(2 * count - 1);
    }
}
