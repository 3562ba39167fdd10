package io.warpline.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.Event;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.driver.NativeLibraries;
import io.warpline.cuda.library.CudaStream;
import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.LongConsumer;
import jcuda.driver.CUresult;
import org.jspecify.annotations.Nullable;

/** Makes CUDA graphs of what is put on one stream, and launches them there. */
final class GraphRecorder {
    /** CUDA 12.4, the first whose graphs can hold loops, and kernels that overlap. */
    static final int MIN_DRIVER_FOR_LOOPS = 12_040;

    private static final int MIN_ARCHITECTURE_FOR_OVERLAP = 90;
    private static final int CAPTURE_THIS_THREAD = 1;
    private static final int EVENT_OUTLIVES_GRAPH = 1;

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
    private final KernelCall call;
    private final boolean overlapsKernels;

    /** Bound when first needed, since an older driver lacks its functions. */
    private @Nullable WhileNodes whileNodes;

    /** The outermost graph of the recording, once a loop has had to ask for it. */
    private long draft;

    GraphRecorder(CudaStream stream, int architecture) {
        this.stream = Driver.addressOf(stream.handle);
        this.call = stream.call;
        this.overlapsKernels = architecture >= MIN_ARCHITECTURE_FOR_OVERLAP
                && stream.libraries.driverVersion() >= MIN_DRIVER_FOR_LOOPS;
    }

    /** Returns the graph of what {@code work} enqueues, which does not run. */
    long record(Runnable work) {
        draft = 0;
        check(beginCapture.call(stream, CAPTURE_THIS_THREAD));
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            if (endCapture.call(stream, handle) == CUresult.CUDA_SUCCESS) {
                var _ = destroyDraft.call(draft == 0 ? handle.get(JAVA_LONG, 0) : draft);
            }
            throw e;
        } finally {
            chain(false);
        }
        check(endCapture.call(stream, handle));
        long recorded = handle.get(JAVA_LONG, 0);
        try {
            check(instantiate.call(handle, recorded, 0L));
            return handle.get(JAVA_LONG, 0);
        } finally {
            check(destroyDraft.call(recorded));
        }
    }

    /** While recording: the graph marks the event here whenever it runs. */
    void mark(Event event) {
        chain(false);
        check(recordEvent.call(event.address(), stream, EVENT_OUTLIVES_GRAPH));
    }

    /** While recording: says whether the kernels that follow can be {@linkplain KernelCall#chain chained}. */
    void chain(boolean isChainable) {
        call.chain(isChainable && overlapsKernels);
    }

    /** While recording: adds a loop. Both are given its handle, through which their last kernel must say whether the body runs next. */
    void repeat(LongConsumer before, LongConsumer body) {
        if (whileNodes == null) {
            whileNodes = new WhileNodes();
        }
        whileNodes.add(before, body);
    }

    void launch(long graph) {
        check(launchGraph.call(graph, stream));
    }

    /** If the stream has not finished with it, the driver frees it afterwards. */
    void destroy(long graph) {
        check(destroyGraph.call(graph));
    }

    private static void check(long result) {
        Driver.check((int) result);
    }

    /** A body is a graph of its own. The libraries' handles are tied to our stream, so that leaves the outer graph while it records one. */
    private final class WhileNodes {
        private static final int CONDITIONAL_NODE = 13;
        private static final int WHILE = 1;

        // The layout of CUgraphNodeParams.
        private static final long PARAMS_BYTES = 256;
        private static final long HANDLE_OFFSET = 16;
        private static final long KIND_OFFSET = 24;
        private static final long BODY_COUNT_OFFSET = 28;
        private static final long BODIES_OFFSET = 32;
        private static final long CONTEXT_OFFSET = 40;

        private final NativeFunction currentContext = new NativeFunction(driver, "cuCtxGetCurrent", "i:p");
        private final NativeFunction captureInfo = new NativeFunction(driver, "cuStreamGetCaptureInfo_v2", "i:lplppp");
        private final NativeFunction createHandle =
                new NativeFunction(driver, "cuGraphConditionalHandleCreate", "i:pllii");
        private final NativeFunction addNode = new NativeFunction(driver, "cuGraphAddNode", "i:plplp");
        private final NativeFunction captureTo = new NativeFunction(driver, "cuStreamBeginCaptureToGraph", "i:llplli");

        /** A graph that is being recorded, and the list of its last nodes. */
        private record Position(long graph, MemorySegment lastNodes) {}

        void add(LongConsumer before, LongConsumer body) {
            try (Arena arena = Arena.ofConfined()) {
                long outer = position(arena).graph();
                draft = draft == 0 ? outer : draft;
                check(currentContext.call(handle));
                long context = handle.get(JAVA_LONG, 0);
                check(createHandle.call(handle, outer, context, 0, 0));
                long condition = handle.get(JAVA_LONG, 0);
                before.accept(condition);

                MemorySegment params = arena.allocate(PARAMS_BYTES, Long.BYTES);
                params.set(JAVA_INT, 0, CONDITIONAL_NODE);
                params.set(JAVA_LONG, HANDLE_OFFSET, condition);
                params.set(JAVA_INT, KIND_OFFSET, WHILE);
                params.set(JAVA_INT, BODY_COUNT_OFFSET, 1);
                params.set(JAVA_LONG, CONTEXT_OFFSET, context);
                MemorySegment node = arena.allocate(JAVA_LONG);
                MemorySegment lastNodes = position(arena).lastNodes();
                pause();
                check(addNode.call(node, outer, lastNodes, lastNodes.byteSize() / Long.BYTES, params));
                long inner = params.get(ADDRESS, BODIES_OFFSET)
                        .reinterpret(Long.BYTES)
                        .get(JAVA_LONG, 0);

                resume(inner, MemorySegment.NULL);
                body.accept(condition);
                pause();
                resume(outer, node);
            }
        }

        private Position position(Arena arena) {
            MemorySegment graph = arena.allocate(JAVA_LONG);
            MemorySegment nodes = arena.allocate(JAVA_LONG);
            MemorySegment count = arena.allocate(JAVA_LONG);
            check(captureInfo.call(stream, arena.allocate(JAVA_INT), 0L, graph, nodes, count));
            // The driver's list lasts only until the next call on the stream.
            MemorySegment list = nodes.get(ADDRESS, 0).reinterpret(count.get(JAVA_LONG, 0) * Long.BYTES);
            return new Position(
                    graph.get(JAVA_LONG, 0),
                    arena.allocate(list.byteSize(), Long.BYTES).copyFrom(list));
        }

        private void pause() {
            chain(false);
            check(endCapture.call(stream, handle));
        }

        private void resume(long graph, MemorySegment lastNodes) {
            check(captureTo.call(stream, graph, lastNodes, 0L, lastNodes.byteSize() / Long.BYTES, CAPTURE_THIS_THREAD));
        }
    }
}
