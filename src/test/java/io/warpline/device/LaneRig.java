package io.warpline.device;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.Catalogue;
import io.warpline.ops.InputType;
import io.warpline.ops.Planner;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import io.warpline.work.Piece;
import io.warpline.work.Slice;
import io.warpline.work.Tile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs launches on one lane of a back end, so that a test chooses exactly which jobs merge. */
final class LaneRig implements AutoCloseable {
    final Device device;
    final BlockPool hostPool;

    final Planner planner;

    /** Unless it is 0, a job runs in pieces, with each step cut into this many slices if it can be. */
    int slices;

    /** The most that a step of the latest such job had. */
    long mostSlices;

    /** Gives a plan's program, ready to run. */
    Function<Plan, Program> programs = this::compiled;

    /** Whether jobs ask for a profile. */
    boolean isProfiling;

    /** The time of each instruction of the latest such job. */
    List<Long> profiledNanos = List.of();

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

    Program compiled(Plan plan) {
        Program program = device.load(plan);
        Futures.join(program.prepare("", Program.Readiness.COMPILED));
        return program;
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
        Program program = programs.apply(plan);
        Profile profile = new Profile(plan);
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
                                    .toList(),
                            isProfiling ? profile : null))
                    .toList();
            long[] external = stored < 0 ? new long[0] : new long[] {store(first.get(stored), blocks)};
            if (slices == 0) {
                Futures.join(CompletableFuture.supplyAsync(() -> lane.run(program, external, buffers), thread));
            } else {
                runInPieces(program, external, buffers.getFirst());
            }
            profiledNanos = IntStream.range(0, plan.instructions().size())
                    .mapToObj(profile::nanosOf)
                    .toList();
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

    /** The upload and every slice are a piece each. Products are cut however quick they are. */
    private void runInPieces(Program program, long[] external, Lane.Buffers job) {
        List<Slice> all = new ArrayList<>();
        mostSlices = 0;
        for (int step = 0; step < program.work().size(); step++) {
            long count = program.plan().primitives().get(step) instanceof Primitive.Gemm gemm
                    ? Math.min(slices, Tile.maxSlices(gemm, Double.MAX_VALUE))
                    : Math.clamp(program.work().get(step).maxSlices(), 1, slices);
            for (long index = 0; index < count; index++) {
                all.add(new Slice(step, index, count));
            }
            mostSlices = Math.max(mostSlices, count);
        }
        try (Block block = device.memory().take(program.footprintBytes(1))) {
            try (Arena arena = Arena.ofShared()) {
                // Or the block might still hold the whole job's answer.
                device.write(arena.allocate(block.sizeBytes()).fill((byte) 0x55), block.address());
            }
            Program.Run run = program.begin(block, external, job);
            for (int index = -1; index < all.size(); index++) {
                Piece piece = new Piece(
                        index < 0 ? List.of() : List.of(all.get(index)), index < 0, index == all.size() - 1, 0);
                Futures.join(CompletableFuture.supplyAsync(() -> run.advance(lane, piece), thread));
            }
        }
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
