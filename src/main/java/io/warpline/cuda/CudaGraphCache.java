package io.warpline.cuda;

import io.warpline.cuda.compile.KernelSet;
import io.warpline.cuda.driver.DutyCycleLimiter;
import io.warpline.cuda.driver.Event;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Frame;
import io.warpline.plan.Loop;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.concurrent.locks.Lock;

/**
 * One lane's CUDA graphs. The host takes microseconds to queue a step, which is longer than a small one runs. So a segment of a program
 * is recorded when it comes a second time, and from then on queued whole, in one call. So is a loop, from its second trip.
 *
 * <p>A graph has its addresses and its number of jobs built in, and those may keep changing. Recording therefore gets a small share of
 * the lane's time, which is all that is lost when no graph is used again.
 */
final class CudaGraphCache implements AutoCloseable {
    private static final int MAX_GRAPHS = 256;

    /** Of all the graphs together. Each call in a graph holds memory in the driver. */
    private static final int MAX_CALLS = 32_768;

    private static final int MAX_SEEN = 1024;
    private static final int TIME_PER_RECORDING = 100;
    private static final Duration RECORDING_ALLOWANCE = Duration.ofMillis(50);

    /** A loop's trips from a test on, for a turn or, if that is zero, to its end. */
    private record Trips(int test, Duration turn) {}

    /**
     * All that a graph has built in. A program's kernels stand for it: they must stay loaded, whereas its plan is large and may go.
     *
     * @param part a segment or {@link Trips}, of so many calls
     */
    private record Key(
            KernelSet kernels, Record part, int calls, int jobs, long workspaceAddress, LongBuffer external) {
        Key(CudaProgram program, Record part, int calls, Frame frame, long[] external) {
            this(
                    program.kernels(),
                    part,
                    calls,
                    frame.jobs(),
                    frame.workspaceAddress(),
                    LongBuffer.wrap(external.clone()));
        }
    }

    private final GraphRecorder recorder;
    private final Lock recording;
    private final Event before;
    private final Event after;

    /** The least recently used is first. */
    private final SequencedMap<Key, Long> graphs = new LinkedHashMap<>();

    /** The hashes of keys that came and were not recorded, oldest first. They hold no kernel, and push out no graph. */
    private final SequencedSet<Integer> seen = new LinkedHashSet<>();

    private final DutyCycleLimiter dutyCycle =
            new DutyCycleLimiter(TIME_PER_RECORDING, RECORDING_ALLOWANCE, System::nanoTime);

    private int calls;

    /** The graphs of a program's first and last segments mark the two events around its work. */
    CudaGraphCache(CudaStream stream, GpuContext context, Event before, Event after) {
        this.recorder = new GraphRecorder(stream, context.architecture);
        this.recording = context.recordingLock();
        this.before = before;
        this.after = after;
    }

    /** Queues the segment as a graph, or returns false if it has none yet. */
    boolean tryReplay(CudaProgram program, CudaProgram.Segment segment, LaunchContext launch, long[] external) {
        return tryReplay(
                new Key(program, segment, program.callsOf(segment.first(), segment.end()), launch.frame(), external),
                () -> {
                    if (segment.isFirst()) {
                        recorder.mark(before);
                    }
                    new Recording(program, launch, recorder).add(segment.first(), segment.end());
                    if (segment.isLast()) {
                        recorder.mark(after);
                    }
                });
    }

    /**
     * The same for the trips that follow a loop's test. They pause after a turn, unless that is zero.
     *
     * @param isOverdue whether this launch alone has lost more time than recording takes, so that the lane's share does not apply
     */
    boolean tryReplay(
            CudaProgram program, Loop loop, Duration turn, boolean isOverdue, LaunchContext launch, long[] external) {
        Key key = new Key(
                program,
                new Trips(loop.test(), turn),
                program.callsOf(loop.first(), loop.end()),
                launch.frame(),
                external);
        Runnable work = () -> new Recording(program, launch, recorder).repeat(loop, turn);
        if (isOverdue && !graphs.containsKey(key)) {
            tryAdd(key, work);
        }
        return tryReplay(key, work);
    }

    @Override
    public void close() {
        graphs.values().forEach(recorder::destroy);
    }

    private boolean tryReplay(Key key, Runnable work) {
        if (!graphs.containsKey(key) && hasComeBefore(key) && dutyCycle.delay().isZero()) {

            dutyCycle.run(() -> tryAdd(key, work));
        }
        Long graph = graphs.get(key);
        if (graph == null) {
            return false;
        }
        graphs.putLast(key, graph);
        recorder.launch(graph);
        return true;
    }

    private boolean hasComeBefore(Key key) {
        boolean isNew = seen.add(key.hashCode());
        if (seen.size() > MAX_SEEN) {
            seen.removeFirst();
        }
        return !isNew;
    }

    private void tryAdd(Key key, Runnable work) {
        if (key.calls() > MAX_CALLS || !recording.tryLock()) {
            return;
        }
        try {
            graphs.putLast(key, recorder.record(work));
        } finally {
            recording.unlock();
        }
        calls += key.calls();
        while (graphs.size() > MAX_GRAPHS || calls > MAX_CALLS) {
            Map.Entry<Key, Long> oldest = graphs.pollFirstEntry();
            calls -= oldest.getKey().calls();
            recorder.destroy(oldest.getValue());
        }
    }
}
