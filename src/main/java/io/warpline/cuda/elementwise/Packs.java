package io.warpline.cuda.elementwise;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.plan.Primitive;
import io.warpline.plan.Term;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/** The scheme of {@code packed_map.cu}. A band is one block. */
record Packs(Primitive.Map map, FixedNest nest, int width) implements Scheme {
    private static final int THREADS = SharedConstant.MAP_THREADS.value();

    /** Of each operand, for each thread. So many keep the memory busy. */
    private static final int BYTES_IN_FLIGHT = 32;

    private static final int MAX_ELEMENTS_PER_THREAD = 16;
    private static final int HEAVY_ELEMENTS_PER_THREAD = 4;

    /** They share the work that depends on the seed alone. */
    private static final int RANDOM_ELEMENTS_PER_THREAD = 8;

    /** A warp that reads element by element then still touches few lines of the cache at a time. */
    private static final int MAX_GATHERED_BYTES = 4;

    static Packs of(Primitive.Map map, FixedNest nest) {
        int width = map.formula().sides().isEmpty() ? KernelCall.PACK_BYTES / widestBytes(map, nest) : 1;
        if (!Scheme.isLight(map.formula())) {
            width = Math.min(width, 2 * HEAVY_ELEMENTS_PER_THREAD);
        }
        while (!new Packs(map, nest, width).isWorthwhile()) {
            width /= 2;
        }
        return new Packs(map, nest, width);
    }

    @Override
    public KernelName kernel() {
        return KernelName.of(
                "elementwise/packed_map.cu",
                "packed_map",
                map.target().dtype(),
                map.nest().operandCount(),
                nest.rank(),
                width,
                steps(),
                isInRows(),
                nest.operandsWhere(nest::isFlat),
                nest.operandsWhere(this::isPacked),
                nest.operandsWhere(this::isFixed),
                FormulaCode.TYPE);
    }

    @Override
    public long bands() {
        return Math.ceilDiv(map.nest().count(1), span());
    }

    @Override
    public long blocksPerBand() {
        return 1;
    }

    @Override
    public long positionOf(long band) {
        return Math.min(band * span(), map.nest().count(1));
    }

    @Override
    public long[] layout() {
        boolean staysAligned =
                nest.operandsWhere(operand -> isPacked(operand) && nest.jobStride(operand) % width != 0) == 0;
        return ArrayUtils.addAll(FixedNest.divisor(bands()), map.nest().count(1), staysAligned ? Long.MAX_VALUE : 1);
    }

    private long span() {
        return (long) THREADS * width * steps();
    }

    private int steps() {
        int most = Scheme.isLight(map.formula()) ? MAX_ELEMENTS_PER_THREAD : HEAVY_ELEMENTS_PER_THREAD;
        int elements =
                isRandom() ? RANDOM_ELEMENTS_PER_THREAD : Math.min(BYTES_IN_FLIGHT / widestBytes(map, nest), most);
        return Math.max(1, elements / width);
    }

    private boolean isRandom() {
        return map.formula().terms().stream()
                .anyMatch(term ->
                        term instanceof Term.Apply apply && apply.operator().isRandom());
    }

    private boolean isWorthwhile() {
        return width == 1
                || (isPacked(map.nest().operandCount() - 1)
                        && Scheme.loadedSizes(map.formula()).entrySet().stream()
                                .allMatch(load -> isPacked(load.getKey())
                                        || isFixed(load.getKey())
                                        || load.getValue() * width <= MAX_GATHERED_BYTES));
    }

    private boolean isInRows() {
        return nest.rank() == 1 || nest.length(nest.rank() - 1) % width == 0;
    }

    private boolean isPacked(int operand) {
        int last = nest.rank() - 1;
        boolean hasAlignedRows = isInRows()
                && nest.stride(operand, last) == 1
                && IntStream.range(0, last).allMatch(axis -> nest.stride(operand, axis) % width == 0);
        return nest.origin(operand) % width == 0 && (hasAlignedRows || nest.isFlat(operand));
    }

    private boolean isFixed(int operand) {
        return IntStream.range(isInRows() ? nest.rank() - 1 : 0, nest.rank())
                .allMatch(axis -> nest.stride(operand, axis) == 0);
    }

    /** A lone number is read once, whatever its size. */
    private static int widestBytes(Primitive.Map map, FixedNest nest) {
        return Scheme.loadedSizes(map.formula()).entrySet().stream()
                .filter(load -> IntStream.range(0, nest.rank()).anyMatch(axis -> nest.stride(load.getKey(), axis) != 0))
                .map(Map.Entry::getValue)
                .reduce(map.target().dtype().sizeBytes(), Math::max);
    }
}
