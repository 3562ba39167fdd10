package io.warpline.cuda.elementwise;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.plan.Primitive;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * The scheme of {@code tiled_map.cu}.
 *
 * @param axis that of the rows
 * @param transposed a bit for each operand that is read down the columns
 */
record Tiles(Primitive.Map map, FixedNest nest, int axis, int transposed, int height, int width) implements Scheme {
    private static final int THREADS = SharedConstant.MAP_THREADS.value();

    /** With fewer, the cache serves a plain read well enough. */
    private static final int MIN_COLUMNS = 8;

    private static final int MIN_MATRIX_ELEMENTS = 768;

    /** An operand that steps further than this along every axis gains nothing from any order. */
    private static final int MAX_STEP = 4;

    /** Of all the operands that a block reads. Their padded tiles must fit the 48 KiB that a kernel may declare. */
    private static final int MAX_TILE_BYTES = 24 << 10;

    private static final int MAX_ELEMENTS = 16 * THREADS;

    /** The code has a formula once for each of a thread's elements, so a long one would be slow to compile. */
    private static final int MAX_BRIEF_TERMS = 8;

    private static final int MAX_LONG_ELEMENTS = 4 * THREADS;

    /** Up to here, a tile has exactly the matrix's rows, since rounding them up would leave many threads idle. */
    private static final int MAX_EXACT_ROWS = 24;

    /** Writing part of a sector is slow. A tile that is so many times as wide as it is high has fewer such ends. */
    private static final int UNALIGNED_WIDENING = 4;

    private static final int MAX_TILES_DOWN_A_BAND = 16;

    /** Empty unless an operand that the formula reads is transposed. */
    static Optional<Scheme> of(Primitive.Map map, FixedNest nest) {
        Map<Integer, Integer> sizes = Scheme.loadedSizes(map.formula());
        int last = nest.rank() - 1;
        int axis = sizes.keySet().stream()
                .mapToInt(operand -> denseAxisOf(nest, operand))
                .filter(dense -> dense < last)
                .findFirst()
                .orElse(last);
        long rows = nest.length(axis);
        long columns = nest.count(axis + 1, nest.rank());
        if (columns < MIN_COLUMNS || rows * columns < MIN_MATRIX_ELEMENTS) {
            return Optional.empty();
        }
        int bytes = sizes.values().stream().mapToInt(Integer::intValue).sum();
        boolean isBrief = Scheme.isLight(map.formula()) || map.formula().terms().size() <= MAX_BRIEF_TERMS;
        int elements = Math.clamp(
                Integer.highestOneBit(MAX_TILE_BYTES / bytes), THREADS, isBrief ? MAX_ELEMENTS : MAX_LONG_ELEMENTS);
        long height = KernelCall.ceilPowerOfTwo(rows);
        long width = KernelCall.ceilPowerOfTwo(columns);
        int widening =
                columns * map.target().dtype().sizeBytes() % KernelCall.SECTOR_BYTES == 0 ? 1 : UNALIGNED_WIDENING;
        while (height * width > elements) {
            if (height * widening >= width) {
                height /= 2;
            } else {
                width /= 2;
            }
        }
        if (rows <= MAX_EXACT_ROWS
                && columns >= THREADS
                && 2 * rows * THREADS <= 3L * elements
                && rows * THREADS * bytes <= MAX_TILE_BYTES) {
            height = rows;
            width = Math.max(THREADS, width);
        }
        return Optional.of(new Tiles(
                map,
                nest,
                axis,
                nest.operandsWhere(operand -> sizes.containsKey(operand) && denseAxisOf(nest, operand) == axis),
                (int) height,
                (int) width));
    }

    @Override
    public KernelName kernel() {
        return KernelName.of(
                "elementwise/tiled_map.cu",
                "tiled_map",
                map.target().dtype(),
                map.nest().operandCount(),
                nest.rank(),
                axis,
                height,
                width,
                transposed,
                FormulaCode.TYPE);
    }

    @Override
    public long bands() {
        return nest.count(0, axis) * bandsPerMatrix();
    }

    @Override
    public long blocksPerBand() {
        return down() * across();
    }

    @Override
    public long positionOf(long band) {
        return (band / bandsPerMatrix() * nest.length(axis) + band % bandsPerMatrix() * height) * columns();
    }

    @Override
    public long[] layout() {
        LongStream divisors = LongStream.of(down(), across(), bandsPerMatrix(), nest.count(0, axis))
                .flatMap(count -> LongStream.of(FixedNest.divisor(count)));
        return LongStream.concat(LongStream.of(nest.length(axis), columns()), divisors)
                .toArray();
    }

    private long columns() {
        return nest.count(axis + 1, nest.rank());
    }

    private long across() {
        return Math.ceilDiv(columns(), width);
    }

    /** A band is a whole matrix, or one row of tiles. */
    private long down() {
        long tiles = Math.ceilDiv(nest.length(axis), height);
        return tiles <= MAX_TILES_DOWN_A_BAND ? tiles : 1;
    }

    private long bandsPerMatrix() {
        return Math.ceilDiv(nest.length(axis), height * down());
    }

    /** The axis of its shortest step. For one that the last axis suits as well as any, that one. */
    private static int denseAxisOf(FixedNest nest, int operand) {
        int last = nest.rank() - 1;
        int dense = last;
        for (int axis = 0; axis < last; axis++) {
            long step = Math.abs(nest.stride(operand, axis));
            if (step != 0 && step <= MAX_STEP && step < Math.abs(nest.stride(operand, dense))) {
                dense = axis;
            }
        }
        return dense;
    }
}
