package io.warpline.cpu.select;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.plan.SortKeys;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * {@link Primitive.Sort} for long lines, a digit of the keys at a time, from the lowest. Its items are parts of lines.
 *
 * <p>A pass counts the digits in each part, turns the counts into the place where each part's elements of each digit start, and moves
 * them there. Passes go to and fro between the workspace and the target, so that the last ends in the target.
 */
public final class RadixSort {
    /** The lines of the cache that a pass is writing then fit a core's own. */
    private static final int MAX_DIGIT_BITS = 11;

    private static final long MIN_SPAN = 1 << 16;
    private static final long MAX_PARTS = 1024;
    private static final double NANOS_PER_ELEMENT = 3;

    private final Primitive.Sort sort;
    private final SortKeys order;
    private final int passes;
    private final int digitBits;
    private final int digits;
    private final long span;
    private final long parts;

    public RadixSort(Primitive.Sort sort) {
        this.sort = sort;
        this.order = sort.keys();
        this.passes = Math.ceilDiv(order.bits(), MAX_DIGIT_BITS);
        this.digitBits = Math.ceilDiv(order.bits(), passes);
        this.digits = 1 << digitBits;
        this.parts = Math.min(MAX_PARTS, Math.ceilDiv(sort.length(), MIN_SPAN));
        this.span = Math.ceilDiv(sort.length(), parts);
    }

    /** The counts, a spare for the target and, if that holds positions, two places for the elements. */
    public long workspaceBytes(int jobs) {
        return jobs
                * (countBytes()
                        + sort.target().sizeBytes()
                        + (sort.givesPositions() ? 2 * sort.source().sizeBytes() : 0));
    }

    private long countBytes() {
        return sort.lines() * parts * digits * Long.BYTES;
    }

    public Loop over(Frame frame, Cores cores) {
        MemorySegment counts = Segments.workspace(frame, workspaceBytes(frame.jobs()));
        Words target = Words.of(frame, sort.target());
        Words spare = new Words(counts.asSlice(countBytes() * frame.jobs()), target.sizeBytes());
        Words elements = Words.of(frame, sort.source());
        long tasks = sort.lines() * frame.jobs() * parts;
        double nanos = NANOS_PER_ELEMENT * (double) span;
        List<Loop> loops = new ArrayList<>();
        for (int number = 0; number < passes; number++) {
            boolean isToTarget = (passes - number) % 2 == 1;
            Words written = isToTarget ? target : spare;
            Words moved = sort.givesPositions()
                    ? new Words(
                            spare.memory()
                                    .asSlice(target.memory().byteSize()
                                            + (isToTarget ? frame.sizeBytes(sort.source()) : 0)),
                            order.sizeBytes())
                    : written;
            Pass pass = new Pass(number, counts, elements, moved, isToTarget ? spare : target, written);
            loops.add(cores.loop(tasks, nanos, () -> Loop.Body.ofEach(pass::count)));
            loops.add(cores.loop(tasks / parts, (double) parts * digits, () -> Loop.Body.ofEach(pass::findStarts)));
            loops.add(cores.loop(tasks, nanos, () -> Loop.Body.ofEach(pass::move)));
            elements = moved;
        }
        return Loop.inTurn(loops);
    }

    private final class Pass {
        private final int number;
        private final MemorySegment counts;
        private final Words elements;
        private final Words moved;
        private final Words positions;
        private final Words movedPositions;

        Pass(int number, MemorySegment counts, Words elements, Words moved, Words positions, Words movedPositions) {
            this.number = number;
            this.counts = counts;
            this.elements = elements;
            this.moved = moved;
            this.positions = positions;
            this.movedPositions = movedPositions;
        }

        void count(long task) {
            long[] own = new long[digits];
            long first = firstOf(task);
            for (int index = 0, size = sizeOf(task); index < size; index++) {
                own[digitOf(elements.get(first + index))]++;
            }
            Segments.write(own, 0, counts, JAVA_LONG, task * digits * Long.BYTES, digits);
        }

        void findStarts(long line) {
            long start = line * sort.length();
            for (int digit = 0; digit < digits; digit++) {
                for (long task = line * parts; task < (line + 1) * parts; task++) {
                    long count = counts.getAtIndex(JAVA_LONG, task * digits + digit);
                    counts.setAtIndex(JAVA_LONG, task * digits + digit, start);
                    start += count;
                }
            }
        }

        void move(long task) {
            long[] next = new long[digits];
            Segments.read(counts, JAVA_LONG, task * digits * Long.BYTES, next, 0, digits);
            long first = firstOf(task);
            long firstPosition = task % parts * span;
            boolean carries = sort.givesPositions();
            for (int index = 0, size = sizeOf(task); index < size; index++) {
                long bits = elements.get(first + index);
                long place = next[digitOf(bits)]++;
                moved.set(place, bits);
                if (carries) {
                    movedPositions.set(place, number == 0 ? firstPosition + index : positions.get(first + index));
                }
            }
        }

        private int digitOf(long bits) {
            return (int) (order.keyOf(bits) >>> (number * digitBits)) & (digits - 1);
        }

        private long firstOf(long task) {
            return task / parts * sort.length() + task % parts * span;
        }

        private int sizeOf(long task) {
            return Math.toIntExact(Math.min(span, sort.length() - task % parts * span));
        }
    }
}
