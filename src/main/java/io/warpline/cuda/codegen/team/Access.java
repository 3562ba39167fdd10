package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.driver.KernelCall;
import java.util.Arrays;
import java.util.stream.LongStream;

/** One load or store of a warp, and what the memory makes of it. */
final class Access {
    /** The cache serves one line in a cycle, and so much of shared memory if no two words lie in one bank. */
    static final int LINE_BYTES = 128;

    private static final int BANKS = LINE_BYTES / Integer.BYTES;

    private final long[] addresses;
    private final int bytes;

    /** Each lane moves so many bytes, at its address. */
    Access(long[] addresses, int bytes) {
        this.addresses = addresses;
        this.bytes = bytes;
    }

    /** Whether the warp uses whole sectors of global memory, or touches hardly any. */
    boolean isCoalesced() {
        long used = distinct(addresses, bytes) * bytes;
        long lines = distinct(addresses, LINE_BYTES);
        return lines <= 2
                || (used >= lines * KernelCall.SECTOR_BYTES
                        && 2 * used > distinct(addresses, KernelCall.SECTOR_BYTES) * KernelCall.SECTOR_BYTES);
    }

    /** {@code missed} is the share of its sectors that the first cache does not have. */
    Cost inGlobalMemory(double missed) {
        return new Cost(
                1.5,
                0,
                0,
                (double) Math.max(leastCycles(), distinct(addresses, LINE_BYTES)),
                missed * (double) distinct(addresses, KernelCall.SECTOR_BYTES) * KernelCall.SECTOR_BYTES);
    }

    /** Wide accesses go half or a quarter of a warp at a time, unless lanes share their addresses. */
    Cost inSharedMemory() {
        boolean isBroadcast = distinct(addresses, bytes) <= KernelCall.WARP / 2;
        int together = isBroadcast ? KernelCall.WARP : Math.min(KernelCall.WARP, LINE_BYTES / bytes);
        int cycles = 0;
        for (int first = 0; first < KernelCall.WARP; first += together) {
            int[] words = new int[BANKS];
            LongStream.of(Arrays.copyOfRange(addresses, first, first + together))
                    .map(address -> address / Integer.BYTES)
                    .distinct()
                    .forEach(word -> words[Math.floorMod(word, BANKS)]++);
            cycles += Arrays.stream(words).max().orElseThrow();
        }
        return new Cost(1, 0, 0, Math.max(leastCycles(), cycles), 0);
    }

    private int leastCycles() {
        return Math.ceilDiv(bytes, Long.BYTES);
    }

    private static long distinct(long[] addresses, int unit) {
        return LongStream.of(addresses)
                .map(address -> Math.floorDiv(address, unit))
                .distinct()
                .count();
    }
}
