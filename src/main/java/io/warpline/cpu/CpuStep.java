package io.warpline.cpu;

import io.warpline.cpu.linalg.Products;
import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.work.Slice;
import io.warpline.work.Tile;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How one instruction runs on the CPU. Lanes share a step, and each launch begins it anew. */
interface CpuStep {

    /** For a step that is expected to take so long. */
    long maxSlices(double nanos);

    /** Returns what runs a launch's slices, in their order. */
    Consumer<Slice> begin(Frame frame, Cores cores);

    /** The memory that it needs beside its buffers, from its first slice to its last. */
    default long workspaceBytes(int jobs) {
        return 0;
    }

    /** Generates its code, which its first launch otherwise does. */
    default void prepare() {}

    default boolean isPrepared() {
        return true;
    }

    /** Makes a launch's loop. */
    interface Loops {
        Loop over(Frame frame, Cores cores);
    }

    /** A loop of our own. */
    record Looped(Loops loops, long mostSlices, IntToLongFunction workspace) implements CpuStep {

        Looped(Loops loops, long mostSlices) {
            this(loops, mostSlices, _ -> 0);
        }

        /** Over single elements. */
        Looped(Loops loops) {
            this(loops, Long.MAX_VALUE);
        }

        @Override
        public long maxSlices(double nanos) {
            return mostSlices;
        }

        @Override
        public long workspaceBytes(int jobs) {
            return workspace.applyAsLong(jobs);
        }

        @Override
        public Consumer<Slice> begin(Frame frame, Cores cores) {
            return loops.over(frame, cores)::run;
        }
    }

    /** A loop whose code is generated when it is first needed, so that loading a plan stays cheap. */
    final class Generated implements CpuStep {
        private final Supplier<Loops> generator;

        /** Two lanes may both make it, and either result will do. */
        private volatile @Nullable Loops loops;

        Generated(Supplier<Loops> generator) {
            this.generator = generator;
        }

        @Override
        public long maxSlices(double nanos) {
            return Long.MAX_VALUE;
        }

        @Override
        public Consumer<Slice> begin(Frame frame, Cores cores) {
            return loops().over(frame, cores)::run;
        }

        @Override
        public void prepare() {
            var _ = loops();
        }

        @Override
        public boolean isPrepared() {
            return loops != null;
        }

        private Loops loops() {
            Loops known = loops;
            if (known == null) {
                known = generator.get();
                loops = known;
            }
            return known;
        }
    }

    /** A product. */
    record Tiled(Primitive.Gemm gemm, Products products) implements CpuStep {

        @Override
        public long maxSlices(double nanos) {
            return Tile.maxSlices(gemm, nanos);
        }

        @Override
        public Consumer<Slice> begin(Frame frame, Cores cores) {
            return slice -> (slice.count() == 1 ? List.of(Tile.whole(gemm, frame.jobs())) : Tile.of(gemm, slice))
                    .forEach(tile -> products.multiply(frame, tile, cores));
        }
    }
}
