package io.warpline.device;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.ops.Catalogue;
import io.warpline.ops.Plan;
import io.warpline.ops.Planner;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Runs launches on one lane of a back end, so that a test chooses exactly which jobs merge. */
final class LaneRig implements AutoCloseable {
    final Device device;
    final BlockPool hostPool;

    final Planner planner;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().stackSize(32 << 20).factory());
    private final Lane lane;

    LaneRig(Backend backend) {
        device = backend.devices().getFirst();
        hostPool = new BlockPool(backend.hostMemory(), 1L << 30);
        planner = new Planner(backend.capabilities());
        lane = Futures.join(CompletableFuture.supplyAsync(() -> device.openLane(Lane.Kind.SMALL), thread));
    }

    List<Tensor> run(String op, String arguments, Tensor... inputs) {
        return runMerged(op, arguments, List.of(List.of(inputs))).getFirst().get();
    }

    /** For each job, what returns its outputs or throws its problem. */
    List<Supplier<List<Tensor>>> runMerged(String op, String arguments, List<List<Tensor>> jobs) {
        Plan plan = planner.plan(
                Catalogue.find(op),
                Tensors.arguments(arguments),
                jobs.getFirst().stream().map(Tensor::type).toList());
        Program program = device.load(plan);
        Futures.join(program.ready());
        List<Block> blocks = new ArrayList<>();
        try {
            List<Lane.Buffers> buffers = jobs.stream()
                    .map(inputs -> new Lane.Buffers(
                            inputs.stream()
                                    .map(input -> allocate(input.data().byteSize(), blocks)
                                            .copyFrom(input.data()))
                                    .toList(),
                            plan.downloads().stream()
                                    .map(value ->
                                            allocate(value.sizeBytes(), blocks).fill((byte) 0x55))
                                    .toList()))
                    .toList();
            Futures.join(CompletableFuture.supplyAsync(() -> lane.run(program, buffers), thread));
            return buffers.stream()
                    .map(job -> job.downloads().stream()
                            .map(data -> MemorySegment.ofArray(data.toArray(JAVA_BYTE)))
                            .toList())
                    .<Supplier<List<Tensor>>>map(downloads -> () -> plan.outputsOf(downloads))
                    .toList();
        } finally {
            blocks.forEach(Block::close);
        }
    }

    @Override
    public void close() {
        Futures.join(CompletableFuture.runAsync(lane::close, thread));
        thread.close();
        hostPool.close();
    }

    /** At an odd address, as the second tensor of a body can be. */
    private MemorySegment allocate(long sizeBytes, List<Block> blocks) {
        if (sizeBytes <= Lane.Buffers.MAX_HEAP_BYTES) {
            return MemorySegment.ofArray(new byte[(int) sizeBytes + 1]).asSlice(1);
        }
        blocks.add(hostPool.acquire(sizeBytes + 1));
        return blocks.getLast().segment().asSlice(1, sizeBytes);
    }
}
