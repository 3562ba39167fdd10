package io.warpline.work;

import io.warpline.plan.Primitive;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** The same rectangle of {@code matrices} neighbouring products. Its sums run over the whole depth. */
public record Tile(long firstMatrix, long matrices, int top, int rows, int left, int columns) {

    /** A narrower tile spends more time reading its factors than multiplying them. */
    private static final int MIN_SIDE = 512;

    /** The libraries work in blocks whose sides divide this. */
    private static final int ALIGNMENT = 256;

    /** A shorter product ends with too much of a GPU idle. */
    private static final Duration MIN_LENGTH = Duration.ofMillis(25);

    public static Tile whole(Primitive.Gemm gemm, int jobs) {
        return new Tile(0, gemm.nest().count(jobs), 0, gemm.rows(), 0, gemm.columns());
    }

    /** The most slices for a step that takes so long. */
    public static long maxSlices(Primitive.Gemm gemm, double nanos) {
        double tiles = (double) gemm.nest().count(1) * mostCuts(gemm.rows()) * mostCuts(gemm.columns());
        return (long) Math.min(tiles, Math.ceil(nanos / (double) MIN_LENGTH.toNanos()));
    }

    /** Whole matrices if there are enough of them, and otherwise tiles that are about square. */
    public static List<Tile> of(Primitive.Gemm gemm, Slice slice) {
        long matrices = gemm.nest().count(1);
        if (slice.count() <= matrices) {
            long first = slice.from(matrices);
            return List.of(new Tile(first, slice.to(matrices) - first, 0, gemm.rows(), 0, gemm.columns()));
        }
        long wanted = Math.ceilDiv(slice.count(), matrices);
        int width =
                sideOf(gemm.columns(), Math.round(Math.sqrt((double) wanted * gemm.columns() / gemm.rows())), wanted);
        long across = Math.ceilDiv(gemm.columns(), width);
        int height = sideOf(gemm.rows(), Math.ceilDiv(wanted, across), wanted);
        long each = across * Math.ceilDiv(gemm.rows(), height);
        return LongStream.range(slice.from(matrices * each), slice.to(matrices * each))
                .mapToObj(tile -> {
                    int top = (int) (tile % each / across * height);
                    int left = (int) (tile % across * width);
                    return new Tile(
                            tile / each,
                            1,
                            top,
                            Math.min(height, gemm.rows() - top),
                            left,
                            Math.min(width, gemm.columns() - left));
                })
                .toList();
    }

    /** Where it starts within a matrix of {@code a}, {@code b} or the product, which are operands 0 to 2, in elements. */
    public long offsetIn(Primitive.Gemm gemm, int operand) {
        return switch (operand) {
            case 0 -> top * gemm.a().axis(-2).stride();
            case 1 -> left * gemm.b().axis(-1).stride();
            default -> (long) top * gemm.columns() + left;
        };
    }

    private static int sideOf(int length, long cuts, long most) {
        long side = Math.ceilDiv(length, Math.clamp(cuts, 1, Math.min(most, mostCuts(length))));
        return (int) Math.min(length, Math.ceilDiv(side, ALIGNMENT) * ALIGNMENT);
    }

    private static int mostCuts(int length) {
        return Math.ceilDiv(length, MIN_SIDE);
    }
}
