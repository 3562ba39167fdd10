package io.warpline.cpu.compile;

/** The class of a {@link LoopCode}. */
interface GeneratedLoop {
    /** {@code places} says which of the registers it reads and writes, in the order of its code. */
    void run(Object[] registers, int[] places, int count);
}
