package io.warpline.cuda.codegen.team;

import io.warpline.cuda.driver.KernelCall;

/**
 * How a kernel's threads share its work. With the item's graph, this fixes the order of every sum.
 *
 * @param threads of one item's team: a power of two, or whole warps
 * @param items of one block
 * @param isAcross whether neighbouring threads belong to neighbouring items, and not to one
 * @param vector how many adjacent elements a thread takes at a time
 * @param unrolled the most instructions for which a loop is written out
 * @param tile that of the results which one thread computes, if the item is a whole job
 */
public record Mapping(int threads, int items, boolean isAcross, int vector, int unrolled, Tile tile) {
    /** Along the last two axes. */
    public record Tile(int rows, int columns) {
        public static final Tile NONE = new Tile(0, 0);
    }

    public int blockThreads() {
        return threads * items;
    }

    public boolean isTiled() {
        return !tile.equals(Tile.NONE);
    }

    /** Whether a warp has whole teams, and waits for no other. */
    public boolean isInWarp() {
        return !isAcross && threads <= KernelCall.WARP;
    }

    /** How many items' threads wait for each other. */
    public int sharers() {
        return isInWarp() ? KernelCall.WARP / threads : items;
    }

    /** How many parts of a team must meet in shared memory, since shuffles do not reach from one to another. */
    public int parts() {
        return isAcross ? threads : Math.ceilDiv(threads, KernelCall.WARP);
    }
}
