package io.warpline.cpu;

import io.warpline.device.Frame;
import io.warpline.plan.Expression;
import io.warpline.plan.Formula;
import io.warpline.plan.View;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Evaluates a formula at a few hundred positions at a time, one node after another. */
final class Evaluator {
    /** For each operand, where each position lies in it. The caller fills them. */
    final long[][] offsets;

    final Column result;

    private final Formula formula;
    private final Frame frame;
    private final int capacity;

    /** Each computes one slot of a node's column, and comes after those of its arguments. */
    private final List<IntConsumer> nodes = new ArrayList<>();

    Evaluator(Formula formula, Frame frame, long positions) {
        this.formula = formula;
        this.frame = frame;
        this.capacity = (int) Math.min(positions, Column.MAX_LENGTH);
        this.offsets = new long[formula.operands().size()][capacity];
        this.result = add(formula.root());
    }

    void evaluate(int count) {
        for (IntConsumer node : nodes) {
            for (int slot = 0; slot < count; slot++) {
                node.accept(slot);
            }
        }
    }

    private Column add(Expression node) {
        Column column = new Column(node.dtype(), capacity);
        switch (node) {
            case Expression.Constant constant ->
                IntStream.range(0, capacity).forEach(slot -> column.set(slot, constant.value(), 0));
            case Expression.Position position -> {
                long[] places = offsetsOf(position.offsets());
                nodes.add(slot -> column.setBits(slot, places[slot]));
            }
            case View view -> {
                MemorySegment data = CpuDevice.segment(frame, view.value());
                long[] places = offsetsOf(view);
                nodes.add(slot -> column.load(slot, data, places[slot]));
            }
            case Expression.Lookup lookup -> addLookup(lookup, add(lookup.index()).bits, column);
            case Expression.Apply apply -> {
                List<Column> arguments =
                        apply.arguments().stream().map(this::add).toList();
                nodes.add(Arithmetic.of(apply.operator(), arguments, column));
            }
        }
        return column;
    }

    private void addLookup(Expression.Lookup lookup, long[] indices, Column column) {
        MemorySegment data = CpuDevice.segment(frame, lookup.start().value());
        long[] starts = offsetsOf(lookup.start());
        nodes.add(slot -> {
            if (indices[slot] >= 0 && indices[slot] < lookup.along().length()) {
                column.load(
                        slot,
                        data,
                        starts[slot] + indices[slot] * lookup.along().stride());
            } else {
                column.set(slot, 0, 0);
            }
        });
    }

    private long[] offsetsOf(View operand) {
        return offsets[formula.operands().indexOf(operand)];
    }
}
