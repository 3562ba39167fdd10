package io.warpline.work;

import io.warpline.plan.Loop;
import io.warpline.plan.Loops;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Cuts one run of a long job into pieces, between which it can be stopped and others get the lane.
 *
 * <p>A piece has as many slices as should fit {@link #LENGTH}, by how the previous piece's time compared with its estimate. So pieces
 * stay short on a device that is slower than the model, or is shared.
 *
 * <p>A piece ends at a loop's test at the latest. If the trips are short, the back end then takes as many as it has time for, by its
 * own clock. Longer trips are cut like any other steps.
 */
public final class Pieces {

    public static final Duration LENGTH = Duration.ofMillis(50);

    /** Work up to this long runs whole. */
    private static final Duration MAX_WHOLE = Duration.ofMillis(100);

    /** The least that is presumed of a step that has not been timed. */
    private static final double UNTIMED_SLOWDOWN = 2;

    /** Of one piece over the last, since the next slices may have harder data. */
    private static final double MAX_GROWTH = 4;

    private static final double MIN_SLOWDOWN = 1.0 / 64;

    private final List<StepWork> steps;
    private final Loops loops;
    private final double totalNanos;

    /** The loops whose bodies the next step lies in, innermost first. */
    private final Deque<Loop> inBodies = new ArrayDeque<>();

    private int step;
    private long slice;
    private double doneNanos;
    private double slowdown = UNTIMED_SLOWDOWN;

    private Piece next;

    public Pieces(List<StepWork> steps, Loops loops) {
        this.loops = loops;
        this.steps = steps;
        this.totalNanos = nanosOf(steps);
        this.next = cut(true);
    }

    /** How long these steps take for one job that has the device to itself, if its loops take all their trips. */
    public static double nanosOf(List<StepWork> steps) {
        return steps.stream()
                .mapToDouble(work -> work.sliceNanos() * (double) work.slices() * work.mostRuns())
                .sum();
    }

    /** The same for one trip of a loop among them. */
    public static double tripNanos(List<StepWork> steps, Loop loop) {
        return nanosOf(steps.subList(loop.first(), loop.end()))
                / Math.max(1, steps.get(loop.test()).mostRuns());
    }

    public static boolean areNeeded(List<StepWork> steps) {
        return nanosOf(steps) > (double) MAX_WHOLE.toNanos();
    }

    /** The piece that is to run, or is running. */
    public Piece next() {
        return next;
    }

    /** Moves past a piece that is not the last, and took so long. {@code goesOn} is for the loop whose test it ended with. */
    public void advance(long tookNanos, boolean goesOn) {
        double estimate = next.slices().stream()
                .mapToDouble(done -> steps.get(done.step()).sliceNanos())
                .sum();
        if (next.repeats()) {
            doneNanos += Math.max(estimate, (double) tookNanos);
        } else {
            doneNanos += estimate;
            slowdown = Math.max((double) tookNanos / estimate, Math.max(MIN_SLOWDOWN, slowdown / MAX_GROWTH));
        }
        Loop loop = next.loop();
        if (loop != null && goesOn && next.repeats()) {
            next = new Piece(List.of(), false, false, (double) LENGTH.toNanos(), loop, true);
            return;
        }
        if (loop != null && goesOn) {
            inBodies.push(loop);
        } else if (loop != null) {
            step = loop.end();
        }
        next = cut(false);
    }

    /** Of the estimate, from 1 down to 0. */
    public double shareLeft() {
        return Math.max(0, 1 - doneNanos / totalNanos);
    }

    private Piece cut(boolean isFirst) {
        List<Slice> slices = new ArrayList<>();
        double nanos = 0;
        while (nextStep() < steps.size()) {
            StepWork work = steps.get(step);
            if (slice == 0) {
                slowdown = Math.max(slowdown, UNTIMED_SLOWDOWN);
            }
            double more = work.sliceNanos() * slowdown;
            if (!slices.isEmpty() && nanos + more > (double) LENGTH.toNanos()) {
                break;
            }
            nanos += more;
            slices.add(new Slice(step, slice++, work.slices()));
            if (slice == work.slices()) {
                Loop loop = loops.testedAt(step++);
                slice = 0;
                if (loop != null) {
                    boolean repeats = tripNanos(steps, loop) <= (double) MAX_WHOLE.toNanos();
                    return new Piece(
                            slices, isFirst, false, nanos + (repeats ? (double) LENGTH.toNanos() : 0), loop, repeats);
                }
            }
        }
        return new Piece(slices, isFirst, step == steps.size(), nanos, null, false);
    }

    /** After a loop's body comes its first step again. */
    private int nextStep() {
        if (!inBodies.isEmpty() && step == inBodies.getFirst().end()) {
            step = inBodies.pop().first();
        }
        return step;
    }
}
