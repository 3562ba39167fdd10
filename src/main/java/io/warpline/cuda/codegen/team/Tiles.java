package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Indices;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.numbers.core.ArithmeticUtils;

/**
 * Cuts the results of an element-wise kernel into tiles, one for each thread. Neighbouring elements of a stencil then share their loads
 * and the work of its earlier steps. A tile that would overhang is moved back, and computes some elements again.
 */
public record Tiles(Shape shape, Mapping.Tile tile) {
    public long count() {
        return Team.Share.whole(counts()).elements();
    }

    /** The elements of the tile with this number. */
    public List<List<Index>> positionsOf(Context context, Value number) {
        Indices indices = context.indices();
        List<Index> place = indices.unflatten(indices.of(number, count() - 1, true, lane -> lane), counts());
        List<List<Index>> positions = List.of(List.of());
        for (int axis = 0; axis < shape.rank(); axis++) {
            long side = sideOf(axis);
            // Counting in what divides both keeps the alignment known.
            long unit = ArithmeticUtils.gcd(side, shape.length(axis));
            Index first = indices.clamped(place.get(axis).times(side / unit), (shape.length(axis) - side) / unit)
                    .times(unit);
            List<List<Index>> longer = new ArrayList<>();
            for (List<Index> outer : positions) {
                for (long step = 0; step < side; step++) {
                    longer.add(new ArrayList<>(outer));
                    longer.getLast().add(first.plus(step));
                }
            }
            positions = longer;
        }
        return positions;
    }

    private long[] counts() {
        return IntStream.range(0, shape.rank())
                .mapToLong(axis -> Math.ceilDiv(shape.length(axis), sideOf(axis)))
                .toArray();
    }

    private long sideOf(int axis) {
        int fromEnd = shape.rank() - axis;
        return Math.min(shape.length(axis), fromEnd == 1 ? tile.columns() : fromEnd == 2 ? tile.rows() : 1);
    }
}
