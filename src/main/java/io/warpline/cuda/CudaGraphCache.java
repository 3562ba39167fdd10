package io.warpline.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.Event;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.NativeLibraries;
import io.warpline.cuda.library.CudaStream;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.locks.Lock;

/**
 * One lane's CUDA graphs. While a job's inputs cross the bus, the host has time to queue its steps. On stored tensors the card
 * waits for that instead, often for longer than it computes. So such a launch is recorded when it comes a second time, and
 * from then on queued whole, in one call.
 */
final class CudaGraphCache implements AutoCloseable {
    static final int MAX_GRAPHS = 64;

    private static final long NOT_RECORDED = 0;
    private static final int CAPTURE_THIS_THREAD = 1;
    private static final int EVENT_OUTLIVES_GRAPH = 1;

    /** All that a graph has built in. Holding the program keeps its kernels loaded. */
    record Key(CudaProgram program, int jobs, List<Long> addresses) {}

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

    /** Each graph records the two events around its work. */
    CudaGraphCache(CudaStream stream, GpuContext context, Event before, Event after) {
        this.stream = Driver.addressOf(stream.handle);
        this.recording = context.recordingLock();
        this.before = before;
        this.after = after;
    }

    /** Queues the launch as a graph, or returns false if it has none yet. */
    boolean tryReplay(Key key, LaunchContext launch) {
        Long known = graphs.get(key);
        long graph = known == null ? NOT_RECORDED : known;
        if (known != null && graph == NOT_RECORDED && recording.tryLock()) {
            try {
                graph = record(key.program(), launch);
            } finally {
                recording.unlock();
            }
        }
        graphs.putLast(key, graph);
        if (graphs.size() > MAX_GRAPHS) {
            destroy(graphs.pollFirstEntry().getValue());
        }
        if (graph != NOT_RECORDED) {
            check(launchGraph.call(graph, stream));
        }
        return graph != NOT_RECORDED;
    }

    @Override
    public void close() {
        graphs.values().forEach(this::destroy);
    }

    private long record(CudaProgram program, LaunchContext launch) {
        long ended;
        check(beginCapture.call(stream, CAPTURE_THIS_THREAD));
        try {
            check(recordEvent.call(before.address(), stream, EVENT_OUTLIVES_GRAPH));
            program.enqueue(launch);
            check(recordEvent.call(after.address(), stream, EVENT_OUTLIVES_GRAPH));
        } finally {
            ended = endCapture.call(stream, handle);
        }
        check(ended);
        long draft = handle.get(JAVA_LONG, 0);
        try {
            check(instantiate.call(handle, draft, 0L));
            return handle.get(JAVA_LONG, 0);
        } finally {
            check(destroyDraft.call(draft));
        }
    }

    private void destroy(long graph) {
        if (graph != NOT_RECORDED) {
            check(destroyGraph.call(graph));
        }
    }

    private static void check(long result) {
        Driver.check((int) result);
    }
}
