package io.warpline.cuda.fusion;

import io.warpline.compiler.Joining;
import io.warpline.cuda.driver.Hardware;
import java.util.Comparator;
import java.util.Objects;
import java.util.SplittableRandom;

/** Fuses even the smallest graphs, and takes any way of writing a kernel in the place of the quickest. */
public final class AnyMapping {
    /** Its blocks fit any card. Its memory is so slow that fusing always gains, and it is so small that a few items fill it. */
    private static final Hardware SLOW = new Hardware(1, 1e-4, 1e-6, 1 << 30, 64 << 10, 64 << 10, 65536, 1024, 2);

    private AnyMapping() {}

    public static Joining of(long seed) {
        return new Fusions(SLOW, Comparator.comparingLong(trial -> {
            FusedOp op = trial.op();
            return new SplittableRandom(
                            Objects.hash(seed, op.mapping(), op.program().batchRank()))
                    .nextLong();
        }));
    }
}
