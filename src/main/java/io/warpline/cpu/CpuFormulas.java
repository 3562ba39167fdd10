package io.warpline.cpu;

import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;

/** The primitives that evaluate a formula. */
final class CpuFormulas {
    private CpuFormulas() {}

    static Loop map(Primitive.Map map, Frame frame) {
        long positions = map.walk().count(frame.jobs());
        Evaluator evaluator = new Evaluator(map.formula(), frame, positions);
        Cursor cursor = new Cursor(map.walk(), frame.jobs());
        MemorySegment target = CpuDevice.segment(frame, map.target());
        int operands = evaluator.offsets.length;
        long[] places = new long[Column.MAX_LENGTH];
        return new Loop(positions, (from, to) -> {
            for (long done = from; done < to; done += Column.MAX_LENGTH) {
                int count = (int) Math.min(Column.MAX_LENGTH, to - done);
                for (int slot = 0; slot < count; slot++, cursor.advance()) {
                    for (int operand = 0; operand < operands; operand++) {
                        evaluator.offsets[operand][slot] = cursor.offset(operand);
                    }
                    places[slot] = cursor.offset(operands);
                }
                evaluator.evaluate(count);
                for (int slot = 0; slot < count; slot++) {
                    evaluator.result.store(slot, target, map.target().dtype(), places[slot]);
                }
            }
        });
    }

    static Loop reduce(Primitive.Reduce reduce, Frame frame) {
        long length = reduce.reduced().count(1);
        long positions = Math.multiplyExact(length, frame.elementCount(reduce.target()));
        Evaluator evaluator = new Evaluator(reduce.formula(), frame, positions);
        Cursor kept = new Cursor(reduce.kept(), frame.jobs());
        Cursor reduced = new Cursor(reduce.reduced(), 1);
        Fold fold = Fold.of(reduce.reducer(), evaluator.result.dtype);
        MemorySegment target = CpuDevice.segment(frame, reduce.target());

        return new Loop(positions, (from, to) -> {
            for (long done = from; done < to; done += Column.MAX_LENGTH) {
                int count = (int) Math.min(Column.MAX_LENGTH, to - done);
                for (int slot = 0; slot < count; slot++) {
                    for (int operand = 0; operand < evaluator.offsets.length; operand++) {
                        evaluator.offsets[operand][slot] = kept.offset(operand) + reduced.offset(operand);
                    }
                    if (reduced.advance()) {
                        kept.advance();
                    }
                }
                evaluator.evaluate(count);
                long output = done / length;
                long folded = done % length;
                for (int slot = 0; slot < count; slot++) {
                    fold.add(evaluator.result, slot);
                    if (++folded == length) {
                        fold.store(target, reduce.target().dtype(), output++);
                        fold.reset();
                        folded = 0;
                    }
                }
            }
        });
    }
}
