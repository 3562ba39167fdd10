package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.graph.ReduceOp;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;

/** The runs of equal neighbours in a sorted list. The results have room for so many, and past their count may hold anything. */
public record Runs(Node sorted, long room) {
    /** Whether or not all have found room. */
    public Node count() {
        return starts().count();
    }

    public Node values() {
        return sorted.lookUp(0, firsts());
    }

    /** Where each starts. */
    public Node firsts() {
        return starts().positions().slice(0, 0, room);
    }

    /** Where each starts and the last one ends. Those past the count are empty. */
    public Node offsets() {
        Node positions = starts().positions();
        return positions.where(count().greaterThan(positions.indices(0)), (double) sorted.length(0));
    }

    public Node lengths() {
        return offsets().slice(0, 1, room).minus(firsts());
    }

    /** For each element, that of its run. */
    public Node numbers() {
        return isStart().then(new ReduceOp.Scan(Reducer.SUM, 0, DType.INT64)).plus(-1);
    }

    private Node isStart() {
        Node index = sorted.indices(0);
        return index.equalTo(0).or(sorted.notEqualTo(sorted.lookUp(0, index.plus(-1))));
    }

    /** With one more than there is room for, which is where the last of them ends. */
    private Ordering.Compacted starts() {
        return Ordering.compact(isStart(), room + 1);
    }
}
