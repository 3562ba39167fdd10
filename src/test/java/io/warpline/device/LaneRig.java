package io.warpline.device;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.Catalogue;
import io.warpline.ops.InputType;
import io.warpline.ops.Plan;
import io.warpline.ops.Planner;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs launches on one lane of a back end, so that a test chooses exactly which jobs merge. */
final class LaneRig implements AutoCloseable {
    final Device device;
    final BlockPool hostPool;

    final Planner planner;

    /** Gives each small tensor its offset in pinned memory, or -1 for the heap. */
    IntSupplier smallOffsets = () -> -1;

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
        return runMerged(op, arguments, jobs, -1);
    }

    /** The same, with the first job's input at that position stored, and shared by all. */
    List<Supplier<List<Tensor>>> runMerged(String op, String arguments, List<List<Tensor>> jobs, int stored) {
        List<Tensor> first = jobs.getFirst();
        Plan plan = planner.plan(
                Catalogue.find(op),
                Tensors.arguments(arguments),
                IntStream.range(0, first.size())
                        .mapToObj(index -> new InputType(
                                first.get(index).type(),
                                index == stored ? InputType.Origin.STORED : InputType.Origin.SENT))
                        .toList());
        Program program = device.load(plan);
        Futures.join(program.prepare());
        List<Block> blocks = new ArrayList<>();
        try {
            List<Lane.Buffers> buffers = jobs.stream()
                    .map(inputs -> new Lane.Buffers(
                            IntStream.range(0, inputs.size())
                                    .filter(index -> index != stored)
                                    .mapToObj(inputs::get)
                                    .map(input ->
                                            Region.of(allocate(input.data().byteSize(), blocks)
                                                    .copyFrom(input.data())))
                                    .toList(),
                            plan.downloads().stream()
                                    .map(value -> Region.of(
                                            allocate(value.sizeBytes(), blocks).fill((byte) 0x55)))
                                    .toList()))
                    .toList();
            long[] external = stored < 0 ? new long[0] : new long[] {store(first.get(stored), blocks)};
            Futures.join(CompletableFuture.supplyAsync(() -> lane.run(program, external, buffers), thread));
            if (stored >= 0) {
                assertUnchanged(external[0], first.get(stored));
            }
            return buffers.stream()
                    .map(job -> job.downloads().stream()
                            .map(data -> MemorySegment.ofArray(data.memory().toArray(JAVA_BYTE)))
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

    private long store(Tensor tensor, List<Block> blocks) {
        blocks.add(device.memory().take(tensor.data().byteSize()));
        try (Arena arena = Arena.ofShared()) {
            device.write(
                    arena.allocate(tensor.data().byteSize()).copyFrom(tensor.data()),
                    blocks.getLast().address());
        }
        return blocks.getLast().address();
    }

    private void assertUnchanged(long address, Tensor stored) {
        try (Arena arena = Arena.ofShared()) {
            MemorySegment found = arena.allocate(stored.data().byteSize());
            device.read(address, found);
            assertThat(found.mismatch(stored.data()))
                    .as("the first changed byte of the stored tensor")
                    .isNegative();
        }
    }

    /** At an odd address, as the second tensor of a body can be. */
    private MemorySegment allocate(long sizeBytes, List<Block> blocks) {
        int offset = sizeBytes <= Lane.Buffers.MAX_HEAP_BYTES ? smallOffsets.getAsInt() : 1;
        if (offset < 0) {
            return MemorySegment.ofArray(new byte[(int) sizeBytes + 1]).asSlice(1);
        }
        blocks.add(hostPool.acquire(sizeBytes + offset));
        return blocks.getLast().segment().asSlice(offset, sizeBytes);
    }
}
