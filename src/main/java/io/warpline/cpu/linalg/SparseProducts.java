package io.warpline.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.ProductSum;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;

/** {@link Primitive.SparseProduct}. Its items are the tiles of each matrix. */
public final class SparseProducts {
    private static final double NANOS_PER_ENTRY = 2;

    private final Primitive.SparseProduct product;
    private final LoopNest items;
    private final boolean hasLongIndices;
    private final MemorySegment offsets;
    private final MemorySegment firstRows;
    private final MemorySegment indices;
    private final Doubles data;
    private final Doubles x;
    private final Doubles target;
    private final ProductSum sum;

    private SparseProducts(Primitive.SparseProduct product, Frame frame) {
        this.product = product;
        this.items = product.items();
        this.hasLongIndices = product.indices().dtype() == DType.INT64;
        this.offsets = Segments.of(frame, product.offsets());
        this.firstRows = Segments.of(frame, product.firstRows());
        this.indices = Segments.of(frame, product.indices());
        this.data = new Doubles(frame, product.data().buffer());
        this.x = new Doubles(frame, product.x().buffer());
        this.target = new Doubles(frame, product.target());
        this.sum = new ProductSum(product.target().dtype());
    }

    public static Loop over(Primitive.SparseProduct product, Frame frame, Cores cores) {
        long perTile = Math.min(
                Primitive.SparseProduct.TILE, product.rows() + product.indices().elementCount());
        return cores.loop(
                product.items().count(frame.jobs()) * product.tiles(),
                NANOS_PER_ENTRY * (double) perTile * (double) product.columns(),
                () -> Loop.Body.ofEach(new SparseProducts(product, frame)::multiply));
    }

    private void multiply(long task) {
        long item = task / product.tiles();
        long tile = items.offset(1, item) + task % product.tiles();
        long firstOffset = items.offset(0, item);
        long firstIndex = items.offset(2, item);
        long firstDatum = items.offset(3, item);
        long firstOfX = items.offset(4, item);
        long depth = product.x().length(-2);
        long columns = product.columns();
        long endRow = firstRows.getAtIndex(JAVA_LONG_UNALIGNED, tile + 1);
        for (long row = firstRows.getAtIndex(JAVA_LONG_UNALIGNED, tile); row < endRow; row++) {
            long start = integerAt(offsets, firstOffset + row);
            long end = integerAt(offsets, firstOffset + row + 1);
            for (long column = 0; column < columns; column++) {
                for (long entry = start; entry < end; entry++) {
                    long index = integerAt(indices, firstIndex + entry);
                    sum.add(
                            data,
                            firstDatum + entry,
                            x,
                            firstOfX + (index >= 0 && index < depth ? index : depth - 1) * columns + column);
                }
                sum.moveTo(target, (item * product.rows() + row) * columns + column);
            }
        }
    }

    private long integerAt(MemorySegment memory, long place) {
        return hasLongIndices
                ? memory.getAtIndex(JAVA_LONG_UNALIGNED, place)
                : memory.getAtIndex(JAVA_INT_UNALIGNED, place);
    }
}
