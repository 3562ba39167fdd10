package io.warpline.plan;

/** How much of the Java heap plans may take. A plan of 10,000 simple steps takes about 10 MB, and one of as many factorisations 400. */
public final class HeapShares {
    /** A plan takes two to four times what its graph does, and so fits a cache. */
    public static final long MAX_GRAPH_BYTES = Runtime.getRuntime().maxMemory() / 32;

    /** How many graphs of that size are planned at a time. */
    public static final int LARGEST_GRAPHS_AT_ONCE = 2;

    /** Of each cache, in the units of {@link #weightOf}. The caches mostly hold the same plans. */
    public static final long MAX_CACHED_WEIGHT = Runtime.getRuntime().maxMemory() / 8 / 1024;

    /** A plan also keeps its kernels loaded. */
    private static final int MAX_CACHED_PLANS = 4096;

    private HeapShares() {}

    /** What an entry that keeps so many bytes alive counts for in a cache. */
    public static int weightOf(long heapBytes) {
        return Math.toIntExact(Math.max(heapBytes / 1024, Math.ceilDiv(MAX_CACHED_WEIGHT, MAX_CACHED_PLANS)));
    }
}
