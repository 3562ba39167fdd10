package io.warpline.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.driver.Event;
import io.warpline.cuda.driver.EventClock;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Profile;
import io.warpline.plan.Buffer;
import io.warpline.plan.Loop;
import io.warpline.plan.Loops;
import io.warpline.work.Pieces;
import io.warpline.work.Slice;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes one launch through its program's steps and loops, from the host. It hands a loop to the GPU as soon as that has a CUDA graph. Until
 * then, and if a step cannot be recorded, it waits for each test to learn whether the loop goes on.
 */
final class CudaWalk implements Loops.Visitor {
    /** What a lane lends to each of its launches. */
    record Tools(CudaGraphCache graphs, Transfers transfers, Lock libraryLock, EventClock clock) {}

    /** A loop without a condition is queued so far ahead, by its estimate. */
    private static final Duration MAX_QUEUED = Duration.ofMillis(1);

    /** Starting so many trips from the host takes about as long as recording one. */
    private static final int MAX_HOST_TRIPS = 16;

    private final Tools tools;
    private final CudaProgram program;
    private final LaunchContext launch;
    private final long[] external;
    private final @Nullable Profile profile;
    private long hostTrips;

    CudaWalk(Tools tools, LaneContext launch) {
        this.tools = tools;
        this.program = launch.program();
        this.launch = launch;
        this.external = launch.batch().external();
        this.profile = launch.batch().jobs().getFirst().profile();
    }

    void run(int first, int end) {
        program.plan().loops().walk(first, end, this);
    }

    /** The whole program, on the best kernels that it has by now. */
    void runAll() {
        var _ = program.kernels().refresh();
        run(0, program.plan().instructions().size());
    }

    /** For a launch of one job. */
    void run(List<Slice> slices) {
        enqueue(slices.size(), place -> slices.get(place).step(), place -> program.enqueue(launch, slices.get(place)));
    }

    @Override
    public void straight(int first, int end) {
        enqueue(end - first, place -> first + place, place -> program.enqueue(launch, first + place));
    }

    @Override
    public void loop(Loop loop) {
        program.plan().loops().walkToTest(loop, this);
        repeat(loop, Duration.ZERO);
    }

    /** From a test to a test. It pauses after about a turn, unless that is zero. */
    void repeat(Loop loop, Duration turn) {
        long deadline = System.nanoTime() + turn.toNanos();
        long ahead = loop.isCounted()
                ? Math.max(1, (long) ((double) MAX_QUEUED.toNanos() / Pieces.tripNanos(program.work(), loop)))
                : 1;
        while ((turn.isZero() || System.nanoTime() - deadline < 0) && !tryReplay(loop, turn)) {
            long trips = Math.min(ahead, tripsLeft(loop));
            if (trips == 0) {
                return;
            }
            hostTrips += trips;
            for (long trip = 0; trip < trips; trip++) {
                run(loop.body(), loop.end());
                program.plan().loops().walkToTest(loop, this);
            }
        }
    }

    /** The most that any job may still take. It waits for the stream. */
    long tripsLeft(Loop loop) {
        Buffer counter = loop.primitive().counter();
        MemorySegment counters = tools.transfers()
                .read(launch.frame().address(counter), launch.frame().sizeBytes(counter));
        long most = 0;
        for (int job = 0; job < launch.frame().jobs(); job++) {
            most = Math.max(most, counters.getAtIndex(JAVA_LONG, job));
        }
        return most;
    }

    /** A graph would keep calling the stand-ins, so none is recorded until the program has its own kernels. */
    private boolean tryReplay(Loop loop, Duration turn) {
        return program.kernels().refresh()
                && profile == null
                && program.isRecordable(loop)
                && tools.graphs().tryReplay(program, loop, turn, hostTrips >= MAX_HOST_TRIPS, launch, external);
    }

    private void enqueue(int count, IntUnaryOperator instructionAt, IntConsumer enqueueAt) {
        boolean needsLock = false;
        for (int place = 0; place < count; place++) {
            needsLock |= !program.isReplayable(instructionAt.applyAsInt(place));
        }
        if (needsLock) {
            tools.libraryLock().lock();
        }
        try {
            if (profile != null) {
                enqueueTimed(count, instructionAt, enqueueAt, profile);
            }
            for (int place = 0; profile == null && place < count; place++) {
                enqueueAt.accept(place);
            }
        } finally {
            if (needsLock) {
                tools.libraryLock().unlock();
            }
        }
    }

    /** Puts an event before and after each, and waits for the last. */
    private void enqueueTimed(int count, IntUnaryOperator instructionAt, IntConsumer enqueueAt, Profile times) {
        List<Event> marks = new ArrayList<>();
        try {
            while (marks.size() <= count) {
                marks.add(new Event(false));
            }
            marks.getFirst().mark(launch.stream().handle);
            for (int place = 0; place < count; place++) {
                enqueueAt.accept(place);
                marks.get(place + 1).mark(launch.stream().handle);
            }
            marks.getLast().await();
            for (int place = 0; place < count; place++) {
                times.add(
                        instructionAt.applyAsInt(place),
                        tools.clock().nanosBetween(marks.get(place), marks.get(place + 1)));
            }
        } finally {
            marks.forEach(Event::close);
        }
    }
}
