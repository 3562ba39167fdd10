package io.warpline.cpu.linalg;

import io.warpline.cpu.runtime.Doubles;
import io.warpline.device.Frame;
import io.warpline.plan.Axis;
import io.warpline.plan.LoopNest;
import io.warpline.plan.View;

/** Some neighbouring matrices of one operand of a batch, copied to the heap as they lie in memory, in double precision. */
final class MatrixGroup {
    /** The doubles of one matrix. */
    final int size;

    final double[] numbers;

    /** Where each double of a matrix lies within it, in column-major order. */
    final int[] columnMajor;

    /** Where each matrix starts in the operand, in doubles. */
    final long[] places;

    private final LoopNest batch;
    private final int operand;
    private final int parts;
    private final Doubles memory;

    /** How many of the places have been read. */
    private int known;

    /** For up to {@code capacity} matrices that {@linkplain #hasNoGaps have no gaps}. */
    MatrixGroup(Frame frame, View view, LoopNest batch, int operand, int capacity) {
        this.batch = batch;
        this.operand = operand;
        this.parts = Doubles.partsOf(view.dtype());
        this.memory = new Doubles(frame, view.buffer());
        this.size = (int) (view.length(-2) * view.length(-1)) * parts;
        this.numbers = new double[size * capacity];
        this.places = new long[capacity];
        this.columnMajor = new int[size];
        Axis down = view.axis(-2);
        Axis across = view.axis(-1);
        for (int place = 0; place < size; place++) {
            int element = place / parts;
            long offset = element % down.length() * down.stride() + element / down.length() * across.stride();
            columnMajor[place] = (int) offset * parts + place % parts;
        }
    }

    static boolean hasNoGaps(View matrices) {
        Axis down = matrices.axis(-2);
        Axis across = matrices.axis(-1);
        long last = (down.length() - 1) * down.stride() + (across.length() - 1) * across.stride();
        return last == down.length() * across.length() - 1;
    }

    /** Returns false if it had these matrices already, as it does for most groups of a broadcast operand. */
    boolean read(long first, int count) {
        boolean moved = count > known;
        for (int item = 0; item < count; item++) {
            long place = batch.offset(operand, first + item) * parts;
            moved |= place != places[item];
            places[item] = place;
        }
        known = count;
        for (int start = 0, end = 1; moved && start < count; end++) {
            if (end == count || places[end] != places[end - 1] + size) {
                memory.read(places[start], numbers, start * size, (end - start) * size);
                start = end;
            }
        }
        return moved;
    }

    /** The operand must be dense. */
    void write(long first, int count) {
        memory.write(batch.offset(operand, first) * parts, numbers, count * size);
    }
}
