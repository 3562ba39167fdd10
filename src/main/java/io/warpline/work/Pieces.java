package io.warpline.work;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts one run of a long job into pieces, between which it can be stopped and others get the lane.
 *
 * <p>A piece has as many slices as should fit {@link #LENGTH}, by how the previous piece's time compared with its estimate. So pieces
 * stay short on a device that is slower than the model, or is shared.
 */
public final class Pieces {

    static final Duration LENGTH = Duration.ofMillis(50);

    /** Work up to this long runs whole. */
    private static final Duration MAX_WHOLE = Duration.ofMillis(100);

    /** The least that is presumed of a step that has not been timed. */
    private static final double UNTIMED_SLOWDOWN = 2;

    /** Of one piece over the last, since the next slices may have harder data. */
    private static final double MAX_GROWTH = 4;

    private static final double MIN_SLOWDOWN = 1.0 / 64;

    private final List<StepWork> steps;
    private final double totalNanos;

    private int step;
    private long slice;
    private double doneNanos;
    private double slowdown = UNTIMED_SLOWDOWN;

    private Piece next;

    public Pieces(List<StepWork> steps) {
        this.steps = steps;
        this.totalNanos = nanosOf(steps);
        this.next = cut(true);
    }

    /** How long these steps take for one job that has the device to itself. */
    public static double nanosOf(List<StepWork> steps) {
        return steps.stream()
                .mapToDouble(work -> work.sliceNanos() * (double) work.slices())
                .sum();
    }

    public static boolean areNeeded(List<StepWork> steps) {
        return nanosOf(steps) > (double) MAX_WHOLE.toNanos();
    }

    /** The piece that is to run, or is running. */
    public Piece next() {
        return next;
    }

    /** Moves past a piece that is not the last, and took so long. */
    public void advance(long tookNanos) {
        double estimate = next.slices().stream()
                .mapToDouble(done -> steps.get(done.step()).sliceNanos())
                .sum();
        doneNanos += estimate;
        slowdown = Math.max((double) tookNanos / estimate, Math.max(MIN_SLOWDOWN, slowdown / MAX_GROWTH));
        next = cut(false);
    }

    /** Of the estimate, from 1 down to 0. */
    public double shareLeft() {
        return Math.max(0, 1 - doneNanos / totalNanos);
    }

    private Piece cut(boolean isFirst) {
        List<Slice> slices = new ArrayList<>();
        double nanos = 0;
        while (step < steps.size()) {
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
                step++;
                slice = 0;
            }
        }
        return new Piece(slices, isFirst, step == steps.size(), nanos);
    }
}
