package io.warpline.cuda.steps;

import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.plan.SortKeys;
import java.util.ArrayList;
import java.util.List;

/** A kernel's work, whose blocks can be called in any number of ranges. Its first parameter is the number of a range's first block. */
public final class Grid {
    private static final long MAX_BLOCKS_PER_CALL = Integer.MAX_VALUE;

    private final Kernel kernel;
    private final long blocks;
    private final int threads;
    private int sharedBytes;
    private long[] parameters = {};
    private final List<long[]> structs = new ArrayList<>();

    public Grid(Kernel kernel, long blocks, int threads) {
        this.kernel = kernel;
        this.blocks = blocks;
        this.threads = threads;
    }

    public Grid sharing(int sizeBytes) {
        sharedBytes = sizeBytes;
        return this;
    }

    /** The parameters after the first. */
    public Grid with(long... values) {
        parameters = values;
        return this;
    }

    /** One more parameter, after those. */
    public Grid struct(long... fields) {
        structs.add(fields);
        return this;
    }

    public Grid struct(SortKeys keys) {
        return struct(keys.sign(), keys.infinity(), keys.flip());
    }

    long blocks() {
        return blocks;
    }

    void enqueue(LaunchContext launch, long from, long to) {
        for (long first = from; first < to; first += MAX_BLOCKS_PER_CALL) {
            KernelCall call = launch.kernelWith(first).and(parameters);
            structs.forEach(call::struct);
            call.enqueue(kernel, Math.min(to - first, MAX_BLOCKS_PER_CALL) * threads, threads, sharedBytes);
        }
    }
}
