package io.warpline.cpu;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Semaphore;
import org.jtransforms.fft.DoubleFFT_1D;
import org.visnow.jlargearrays.ConcurrencyUtils;

/** Transforms with JTransforms, a row at a time and in double precision. The row and the tables are on the heap. */
final class CpuFft {
    /** The row, the tables and their working copies; Bluestein's method pads all of them up to fourfold. */
    private static final long HEAP_BYTES_PER_POINT = 256;

    private static final long HEAP_BYTES_PER_POINT_AT_POWERS_OF_TWO = 32;
    private static final int HEAP_BUDGET_KIB =
            Math.clamp((Runtime.getRuntime().maxMemory() / 2) >> 10, 0, Integer.MAX_VALUE);
    private static final long MAX_LENGTH = 1 << 27;
    private static final long MAX_CACHED_TABLE_BYTES = 64L << 20;

    /** Lanes wait here rather than exhaust the heap together. */
    private static final Semaphore HEAP_KIB = new Semaphore(HEAP_BUDGET_KIB);

    private static final LoadingCache<Long, DoubleFFT_1D> TABLES = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_CACHED_TABLE_BYTES >> 10)
            .<Long, DoubleFFT_1D>weigher((length, _) -> (int) heapKib(length))
            .build(DoubleFFT_1D::new);

    static {
        // Lanes are the parallelism, and the library's own threads would keep the process alive.
        ConcurrencyUtils.setNumberOfThreads(1);
    }

    private final Primitive.Fft fft;

    CpuFft(Primitive.Fft fft) {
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

    Loop rows(Frame frame) {
        return new Loop(frame.elementCount(fft.source()) / fft.rowLength(fft.source()), (from, to) -> {
            int permits = (int) heapKib(fft.length());
            HEAP_KIB.acquireUninterruptibly(permits);
            try {
                transformRows(CpuDevice.segment(frame, fft.source()), CpuDevice.segment(frame, fft.target()), from, to);
            } finally {
                HEAP_KIB.release(permits);
            }
        });
    }

    /** Every transform is done as a complex one. The bins that a real inverse lacks mirror those that it has. */
    private void transformRows(MemorySegment source, MemorySegment target, long from, long to) {
        DType dtype = fft.source().dtype();
        int length = (int) fft.length();
        long given = fft.rowLength(fft.source());
        long wanted = fft.rowLength(fft.target());
        DoubleFFT_1D tables = TABLES.get(fft.length());
        double[] points = new double[2 * length];
        for (long row = from; row < to; row++) {
            for (int index = 0; index < length; index++) {
                long element = row * given + (index < given ? index : length - index);
                points[2 * index] = Elements.real(source, dtype, element);
                points[2 * index + 1] = (index < given ? 1 : -1) * Elements.imaginary(source, dtype, element);
            }
            if (fft.inverse()) {
                tables.complexInverse(points, false);
            } else {
                tables.complexForward(points);
            }
            for (int index = 0; index < wanted; index++) {
                Elements.put(
                        target, fft.target().dtype(), row * wanted + index, points[2 * index], points[2 * index + 1]);
            }
        }
    }

    private static long heapKib(long length) {
        long perPoint = Long.bitCount(length) == 1 ? HEAP_BYTES_PER_POINT_AT_POWERS_OF_TWO : HEAP_BYTES_PER_POINT;
        return Math.ceilDiv(length * perPoint, 1024);
    }
}
