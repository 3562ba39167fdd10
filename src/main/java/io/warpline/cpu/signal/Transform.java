package io.warpline.cpu.signal;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** {@link Primitive.Fft}, in double precision. Its items are groups of rows. Each thread's rows, and the tables, are on the heap. */
public final class Transform {
    /** The row, the tables and their working copies; Bluestein's method pads all of them up to fourfold. */
    private static final long HEAP_BYTES_PER_POINT = 256;

    private static final long HEAP_BYTES_PER_POINT_AT_POWERS_OF_TWO = 32;
    private static final int HEAP_BUDGET_KIB =
            Math.clamp((Runtime.getRuntime().maxMemory() / 2) >> 10, 0, Integer.MAX_VALUE);
    private static final long MAX_LENGTH = 1 << 27;
    private static final long MAX_CACHED_TABLE_BYTES = 64L << 20;

    /** Threads wait here rather than exhaust the heap together. */
    private static final Semaphore HEAP_KIB = new Semaphore(HEAP_BUDGET_KIB);

    /** A thread keeps its memory for longer rows only while it works, since only then does that count against the budget. */
    private static final long MAX_KEPT_LENGTH = 1 << 16;

    private static final double NANOS_PER_POINT = 5;

    private record Length(int points, boolean isReal) {}

    private static final LoadingCache<Length, RowTransform> TABLES = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_CACHED_TABLE_BYTES >> 10)
            .<Length, RowTransform>weigher((length, _) -> (int) heapKib(length.points()))
            .build(length -> new RowTransform(length.points(), length.isReal()));

    private final Primitive.Fft fft;

    public Transform(Primitive.Fft fft) {
        if (fft.length() > MAX_LENGTH || heapKib(fft.length()) > HEAP_BUDGET_KIB) {
            throw Problem.tooLarge(
                    "On the CPU, a transform may have up to %d points and use half the Java heap, %s. One of %d points needs %s. Shorten it, raise -Xmx, or use a GPU.",
                    MAX_LENGTH,
                    ByteSizes.describe((long) HEAP_BUDGET_KIB << 10),
                    fft.length(),
                    ByteSizes.describe(heapKib(fft.length()) << 10));
        }
        this.fft = fft;
    }

    public Loop over(Frame frame, Cores cores) {
        long rows = frame.elementCount(fft.source()) / fft.rowLength(fft.source());
        int group = (int) Math.min(rows, RowTransform.groupOf(fft.length(), fft.isReal()));
        return cores.loop(
                Math.ceilDiv(rows, group),
                NANOS_PER_POINT * (double) fft.length() * group,
                () -> new Groups(frame, rows, group));
    }

    private final class Groups implements Loop.Body {
        private final Doubles source;
        private final Doubles target;
        private final long rows;
        private final int group;

        private RowTransform.@Nullable Rows kept;

        Groups(Frame frame, long rows, int group) {
            this.source = new Doubles(frame, fft.source());
            this.target = new Doubles(frame, fft.target());
            this.rows = rows;
            this.group = group;
        }

        @Override
        public void run(long from, long to) {
            int permits = (int) heapKib(fft.length());
            HEAP_KIB.acquireUninterruptibly(permits);
            try {
                RowTransform.Rows memory =
                        kept == null ? TABLES.get(new Length((int) fft.length(), fft.isReal())).new Rows(group) : kept;
                kept = fft.length() <= MAX_KEPT_LENGTH ? memory : null;
                for (long first = from * group; first < Math.min(rows, to * group); first += group) {
                    transform(memory, first, (int) Math.min(group, rows - first));
                }
            } finally {
                HEAP_KIB.release(permits);
            }
        }

        private void transform(RowTransform.Rows memory, long first, int count) {
            int given = doublesPerRow(fft.source());
            int wanted = doublesPerRow(fft.target());
            source.read(first * given, memory.given, count * given);
            target.write(first * wanted, memory.transform(count, fft.inverse()), count * wanted);
        }
    }

    private int doublesPerRow(Buffer side) {
        return (int) fft.rowLength(side) * Doubles.partsOf(side.dtype());
    }

    private static long heapKib(long length) {
        long perPoint = Long.bitCount(length) == 1 ? HEAP_BYTES_PER_POINT_AT_POWERS_OF_TWO : HEAP_BYTES_PER_POINT;
        return Math.ceilDiv(length * perPoint, 1024);
    }
}
