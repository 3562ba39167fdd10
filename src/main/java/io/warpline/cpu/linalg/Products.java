package io.warpline.cpu.linalg;

import io.warpline.cpu.runtime.Cores;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.work.Tile;

/** {@link Primitive.Gemm}. Our threads share the small products, and OpenBLAS's share each large one. */
public final class Products {
    /** OpenBLAS keeps a product of up to so many real multiplications on its caller's thread. */
    private static final long MAX_UNTHREADED = 1 << 18;

    private static final long MAX_UNTHREADED_COMPLEX = 1 << 15;

    /** A tall product is cut into unthreaded ones if each gets so many rows. OpenBLAS's threads would cost more than they gave. */
    private static final int MIN_BAND = 32;

    private static final double NANOS_PER_CALL = 100;
    private static final double NANOS_PER_MULTIPLICATION = 0.05;

    private final Primitive.Gemm gemm;
    private final LoopNest nest;
    private final Blas blas;
    private final boolean isTiny;

    /** The rows of an unthreaded call, or 0 if OpenBLAS gets whole tiles. */
    private final int band;

    public Products(Primitive.Gemm gemm, Primitive.Gemm model, OpenBlas library) {
        long most = model.a().dtype().isComplex() ? MAX_UNTHREADED_COMPLEX : MAX_UNTHREADED;
        long rows = most / ((long) model.depth() * model.columns());
        this.gemm = gemm;
        this.nest = gemm.nest();
        this.blas = library.blas();
        this.isTiny = TinyProducts.takes(model) && TinyProducts.takes(gemm);
        this.band = (int) (rows >= model.rows() ? rows : rows >= MIN_BAND ? Long.highestOneBit(rows) : 0);
    }

    /** The product of a tiny tile is whole. */
    public void multiply(Frame frame, Tile tile, Cores cores) {
        long first = tile.firstMatrix();
        if (isTiny) {
            cores.run(
                    first,
                    first + tile.matrices(),
                    TinyProducts.numbersOf(gemm),
                    () -> new TinyProducts(gemm, nest, frame));
        } else if (band == 0) {
            blas.multiply(gemm, nest, frame, tile);
        } else {
            int bands = Math.ceilDiv(tile.rows(), band);
            double nanos = NANOS_PER_CALL
                    + NANOS_PER_MULTIPLICATION * Math.min(band, tile.rows()) * gemm.depth() * tile.columns();
            cores.run(
                    first * bands,
                    (first + tile.matrices()) * bands,
                    nanos,
                    () -> (from, to) -> multiplyBands(frame, tile, bands, from, to));
        }
    }

    private void multiplyBands(Frame frame, Tile tile, int bands, long from, long to) {
        long matrices = bands == 1 ? to - from : 1;
        for (long item = from; item < to; item += matrices) {
            int top = (int) (item % bands) * band;
            int rows = Math.min(band, tile.rows() - top);
            blas.multiply(
                    gemm,
                    nest,
                    frame,
                    new Tile(item / bands, matrices, tile.top() + top, rows, tile.left(), tile.columns()));
        }
    }
}
