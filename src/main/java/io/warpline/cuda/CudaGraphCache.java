package io.warpline.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.compile.KernelSet;
import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.DutyCycleLimiter;
import io.warpline.cuda.driver.Event;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.NativeLibraries;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Frame;
import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.concurrent.locks.Lock;
import jcuda.driver.CUresult;

/**
 * One lane's CUDA graphs. The host takes microseconds to queue a step, which is longer than a small one runs. So a segment of a program
 * is recorded when it comes a second time, and from then on queued whole, in one call.
 *
 * <p>A graph has its addresses and its number of jobs built in, and those may keep changing. Recording therefore gets a small share of
 * the lane's time, which is all that is lost when no graph is used again.
 */
final class CudaGraphCache implements AutoCloseable {
    private static final int MAX_GRAPHS = 256;

    /** Of all the graphs together. Each step of a graph holds memory in the driver. */
    private static final int MAX_STEPS = 32_768;

    private static final int MAX_SEEN = 1024;
    private static final int TIME_PER_RECORDING = 100;
    private static final Duration RECORDING_ALLOWANCE = Duration.ofMillis(50);

    private static final int CAPTURE_THIS_THREAD = 1;
    private static final int EVENT_OUTLIVES_GRAPH = 1;

    /** All that a graph has built in. A program's kernels stand for it: they must stay loaded, whereas its plan is large and may go. */
    private record Key(
            KernelSet kernels, CudaProgram.Segment segment, int jobs, long workspaceAddress, LongBuffer external) {}

    private final SymbolLookup driver =
            NativeLibraries.open(NativeLibraries.DRIVER).orElseThrow();
    private final NativeFunction beginCapture = new NativeFunction(driver, "cuStreamBeginCapture_v2", "i:li");
    private final NativeFunction endCapture = new NativeFunction(driver, "cuStreamEndCapture", "i:lp");
    private final NativeFunction recordEvent = new NativeFunction(driver, "cuEventRecordWithFlags", "i:lli");
    private final NativeFunction instantiate = new NativeFunction(driver, "cuGraphInstantiateWithFlags", "i:pll");
    private final NativeFunction launchGraph = new NativeFunction(driver, "cuGraphLaunch", "i:ll");
    private final NativeFunction destroyDraft = new NativeFunction(driver, "cuGraphDestroy", "i:l");
    private final NativeFunction destroyGraph = new NativeFunction(driver, "cuGraphExecDestroy", "i:l");
    private final MemorySegment handle = Arena.ofAuto().allocate(JAVA_LONG);

    private final long stream;
    private final Lock recording;
    private final Event before;
    private final Event after;

    /** The least recently used is first. */
    private final SequencedMap<Key, Long> graphs = new LinkedHashMap<>();

    /** The hashes of keys that came and were not recorded, oldest first. They hold no kernel, and push out no graph. */
    private final SequencedSet<Integer> seen = new LinkedHashSet<>();

    private final DutyCycleLimiter dutyCycle =
            new DutyCycleLimiter(TIME_PER_RECORDING, RECORDING_ALLOWANCE, System::nanoTime);

    private int steps;

    /** The graphs of a program's first and last segments mark the two events around its work. */
    CudaGraphCache(CudaStream stream, GpuContext context, Event before, Event after) {
        this.stream = Driver.addressOf(stream.handle);
        this.recording = context.recordingLock();
        this.before = before;
        this.after = after;
    }

    /** Queues the segment as a graph, or returns false if it has none yet. */
    boolean tryReplay(CudaProgram program, CudaProgram.Segment segment, LaunchContext launch, long[] external) {
        Frame frame = launch.frame();
        Key key = new Key(
                program.kernels(), segment, frame.jobs(), frame.workspaceAddress(), LongBuffer.wrap(external.clone()));
        if (!graphs.containsKey(key)
                && hasComeBefore(key)
                && segment.size() <= MAX_STEPS
                && dutyCycle.delay().isZero()) {
            dutyCycle.run(() -> tryAdd(key, program, launch));
        }
        Long graph = graphs.get(key);
        if (graph == null) {
            return false;
        }
        graphs.putLast(key, graph);
        check(launchGraph.call(graph, stream));
        return true;
    }

    @Override
    public void close() {
        graphs.values().forEach(this::destroy);
    }

    private boolean hasComeBefore(Key key) {
        boolean isNew = seen.add(key.hashCode());
        if (seen.size() > MAX_SEEN) {
            seen.removeFirst();
        }
        return !isNew;
    }

    private void tryAdd(Key key, CudaProgram program, LaunchContext launch) {
        if (!recording.tryLock()) {
            return;
        }
        try {
            graphs.putLast(key, record(program, key.segment(), launch));
        } finally {
            recording.unlock();
        }
        steps += key.segment().size();
        while (graphs.size() > MAX_GRAPHS || steps > MAX_STEPS) {
            Map.Entry<Key, Long> oldest = graphs.pollFirstEntry();
            steps -= oldest.getKey().segment().size();
            destroy(oldest.getValue());
        }
    }

    private long record(CudaProgram program, CudaProgram.Segment segment, LaunchContext launch) {
        check(beginCapture.call(stream, CAPTURE_THIS_THREAD));
        try {
            if (segment.isFirst()) {
                check(recordEvent.call(before.address(), stream, EVENT_OUTLIVES_GRAPH));
            }
            program.enqueue(launch, segment);
            if (segment.isLast()) {
                check(recordEvent.call(after.address(), stream, EVENT_OUTLIVES_GRAPH));
            }
        } catch (RuntimeException | Error e) {
            if (endCapture.call(stream, handle) == CUresult.CUDA_SUCCESS) {
                var _ = destroyDraft.call(handle.get(JAVA_LONG, 0));
            }
            throw e;
        }
        check(endCapture.call(stream, handle));
        long draft = handle.get(JAVA_LONG, 0);
        try {
            check(instantiate.call(handle, draft, 0L));
            return handle.get(JAVA_LONG, 0);
        } finally {
            check(destroyDraft.call(draft));
        }
    }

    /** If the stream has not finished with it, the driver frees it afterwards. */
    private void destroy(long graph) {
        check(destroyGraph.call(graph));
    }

    private static void check(long result) {
        Driver.check((int) result);
    }
}
