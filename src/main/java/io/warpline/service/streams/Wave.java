package io.warpline.service.streams;

import io.warpline.device.Futures;
import io.warpline.pipeline.InputType;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs records that do not depend on each other. Those whose inputs have the same types are stacked, and several stacks are under way at once. */
final class Wave {
    /** Each has one stack under way, so this also bounds how many wait ahead of other streams and jobs. */
    private static final int MAX_THREADS = Math.clamp(Runtime.getRuntime().availableProcessors(), 2, 16);

    /** Fewer are not worth another thread. */
    private static final int RECORDS_READ_TOGETHER = 256;

    private final BoundStream stream;
    private final List<RecordRun> runs;
    private final long maxBytes;
    private final AtomicLong sizeBytes = new AtomicLong();

    Wave(BoundStream stream, List<RecordRun> runs, long maxBytes) {
        this.stream = stream;
        this.runs = runs;
        this.maxBytes = maxBytes;
    }

    /**
     * Leaves each record's results or its problem with it, and returns the bytes of all results and state. It gives up once those are
     * past the limit.
     *
     * @throws Problem if no record can run now
     */
    long run() {
        List<List<RecordRun>> chunks = cut(runs, RECORDS_READ_TOGETHER);
        List<Map<List<InputType>, List<BoundStream.Call>>> read = IntStream.range(0, chunks.size())
                .<Map<List<InputType>, List<BoundStream.Call>>>mapToObj(_ -> new LinkedHashMap<>())
                .toList();
        inParallel(chunks.size(), index -> chunks.get(index).forEach(run -> read(run, read.get(index))));
        Map<List<InputType>, List<BoundStream.Call>> byTypes = new LinkedHashMap<>();
        read.forEach(groups -> groups.forEach((types, calls) ->
                byTypes.computeIfAbsent(types, _ -> new ArrayList<>()).addAll(calls)));

        List<List<BoundStream.Call>> stacks = new ArrayList<>();
        byTypes.values().forEach(calls -> stacks.addAll(stacksOf(calls)));
        inParallel(stacks.size(), index -> launch(stacks.get(index)));
        return sizeBytes.get();
    }

    private void read(RecordRun run, Map<List<InputType>, List<BoundStream.Call>> byTypes) {
        BoundStream.Call call = stream.read(run);
        if (call != null) {
            byTypes.computeIfAbsent(call.types(), _ -> new ArrayList<>()).add(call);
        }
    }

    /** Planning depends on the types alone, so if it fails it does so for all, and would again. */
    private List<List<BoundStream.Call>> stacksOf(List<BoundStream.Call> calls) {
        try {
            return cut(calls, stream.launcher.maxRows(calls.getFirst().request()));
        } catch (Problem problem) {
            if (problem.code().isRetryable() || problem.code() == Code.NOT_FOUND) {
                throw problem;
            }
            calls.forEach(call -> call.run().refuse(problem));
            return List.of();
        }
    }

    private void launch(List<BoundStream.Call> calls) {
        if (sizeBytes.get() > maxBytes) {
            return;
        }
        try {
            stream.launcher.run(
                    calls.stream().map(BoundStream.Call::request).toList(),
                    (plan, stack) -> stream.finish(calls, plan, stack, this::hasRoomAfter));
        } catch (Problem problem) {
            if (!isAboutRecords(problem)) {
                throw problem;
            }
            if (calls.size() == 1) {
                calls.getFirst().run().refuse(problem);
            } else {
                calls.forEach(call -> launch(List.of(call)));
            }
        }
    }

    private boolean hasRoomAfter(long resultBytes) {
        return sizeBytes.addAndGet(resultBytes) <= maxBytes;
    }

    /** The others would be the same for any record. To make dead letters of them would empty the topic past every key's state. */
    private static boolean isAboutRecords(Problem problem) {
        return switch (problem.code()) {
            case INVALID_ARGUMENT, TOO_LARGE, SINGULAR, NOT_POSITIVE_DEFINITE, NON_FINITE, NO_CONVERGENCE -> true;
            default -> false;
        };
    }

    private static <T> List<List<T>> cut(List<T> items, int length) {
        return IntStream.range(0, Math.ceilDiv(items.size(), length))
                .mapToObj(index -> items.subList(index * length, Math.min(items.size(), (index + 1) * length)))
                .toList();
    }

    /** However it ends, no task is running by then. */
    private static void inParallel(int count, IntConsumer task) {
        if (count == 1) {
            task.accept(0);
            return;
        }
        AtomicInteger next = new AtomicInteger();
        Runnable worker = () -> {
            try {
                for (int index = next.getAndIncrement(); index < count; index = next.getAndIncrement()) {
                    task.accept(index);
                }
            } finally {
                next.set(count);
            }
        };
        Futures.join(CompletableFuture.allOf(IntStream.range(0, Math.min(count, MAX_THREADS))
                .mapToObj(_ -> CompletableFuture.runAsync(worker, Thread::startVirtualThread))
                .toArray(CompletableFuture<?>[]::new)));
    }
}
