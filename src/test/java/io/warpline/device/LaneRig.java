package io.warpline.device;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Capabilities;
import io.warpline.compiler.Planner;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Loop;
import io.warpline.plan.Loops;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import io.warpline.work.Piece;
import io.warpline.work.Slice;
import io.warpline.work.Tile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs launches on one lane of a back end, so that a test chooses exactly which jobs merge. */
final class LaneRig implements AutoCloseable {
    private static final int PARTS = 3;

    final Device device;
    final BlockPool hostPool;

    final Capabilities capabilities;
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
        capabilities = backend.capabilities();
        planner = new Planner(capabilities);
        lane = Futures.join(CompletableFuture.supplyAsync(() -> device.openLane(Lane.Kind.SMALL), thread));
    }

    Program compiled(Plan plan) {
        Program program = device.load(plan);
        Futures.join(program.prepare(new Program.Demand("", Program.Readiness.COMPILED, () -> false)));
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
        BoundPlan bound = planner.plan(Catalogue.find(op), Tensors.arguments(arguments), typesOf(first, stored));
        return runMerged(
                        bound.plan(),
                        jobs.stream().map(inputs -> fed(bound, inputs)).toList())
                .stream()
                .<Supplier<List<Tensor>>>map(
                        outputs -> () -> bound.trueLengths().trim(outputs.get()))
                .toList();
    }

    static List<InputType> typesOf(List<Tensor> inputs, int stored) {
        return IntStream.range(0, inputs.size())
                .mapToObj(index -> new InputType(inputs.get(index).type(), index == stored, null))
                .toList();
    }

    /** The data of each of the plan's inputs. */
    static List<MemorySegment> fed(BoundPlan plan, List<Tensor> inputs) {
        return plan.feeds().stream()
                .map(feed -> feed.position() == BoundPlan.Feed.NUMBERS
                        ? plan.numbers()
                        : inputs.get(feed.position()).data())
                .toList();
    }

    /** Each job has the data of the plan's inputs. Those that are stored are the first job's. */
    List<Supplier<List<Tensor>>> runMerged(Plan plan, List<List<MemorySegment>> jobs) {
        return download(plan, jobs).stream()
                .<Supplier<List<Tensor>>>map(downloads -> () -> plan.outputsOf(downloads, List.of()))
                .toList();
    }

    /** The same, with each job's downloads as they came. */
    List<List<MemorySegment>> download(Plan plan, List<List<MemorySegment>> jobs) {
        List<MemorySegment> stored = IntStream.range(0, plan.inputs().size())
                .filter(index -> plan.inputs().get(index).isOnDevice())
                .mapToObj(jobs.getFirst()::get)
                .toList();
        Program program = programs.apply(plan);
        Profile profile = new Profile(plan);
        List<Block> blocks = new ArrayList<>();
        try {
            List<Lane.Buffers> buffers = jobs.stream()
                    .map(inputs -> new Lane.Buffers(
                            IntStream.range(0, inputs.size())
                                    .filter(index -> !plan.inputs().get(index).isOnDevice())
                                    .mapToObj(inputs::get)
                                    .map(input -> Region.of(
                                            allocate(input.byteSize(), blocks).copyFrom(input)))
                                    .toList(),
                            plan.downloads().stream()
                                    .map(value -> Region.of(
                                            allocate(value.sizeBytes(), blocks).fill((byte) 0x55)))
                                    .toList(),
                            1,
                            isProfiling ? profile : null))
                    .toList();
            long[] external =
                    stored.stream().mapToLong(data -> store(data, blocks)).toArray();
            if (slices == 0) {
                Futures.join(CompletableFuture.supplyAsync(
                        () -> lane.run(List.of(new Lane.Batch(program, external, buffers))), thread));
            } else {
                runInPieces(program, external, buffers.getFirst());
            }
            profiledNanos = IntStream.range(0, plan.instructions().size())
                    .mapToObj(profile::nanosOf)
                    .toList();
            IntStream.range(0, external.length).forEach(index -> assertUnchanged(external[index], stored.get(index)));
            return buffers.stream()
                    .map(job -> job.downloads().stream()
                            .map(data -> MemorySegment.ofArray(data.memory().toArray(JAVA_BYTE)))
                            .toList())
                    .toList();
        } finally {
            blocks.forEach(Block::close);
        }
    }

    /** Runs one job in a few parts, and combines them. */
    List<Tensor> runInParts(Plan plan, Split split, List<MemorySegment> inputs) {
        long items = split.length();
        long each = Math.ceilDiv(items, PARTS);
        long parts = Math.ceilDiv(items, each);
        Map<Integer, MemorySegment> buffers = new HashMap<>();
        inputs.forEach(input -> buffers.put(buffers.size(), input));
        plan.downloads().forEach(download -> buffers.put(buffers.size(), heap(download.sizeBytes())));
        split.part(each).downloads().stream()
                .filter(piece -> piece.share() == Split.Share.ENTRY)
                .forEach(piece -> buffers.put(piece.buffer(), heap(piece.itemBytes() * parts)));
        ChosenSplit chosen = new ChosenSplit(items, each, null, null, null);
        for (long task = 0; task < parts + (split.isFolded() ? 1 : 0); task++) {
            Split.Stage stage = task == parts ? split.combine(parts) : split.part(Math.min(each, items - task * each));
            long own = task;
            Function<Split.Portion, Region> regionOf =
                    piece -> chosen.regionOf(piece, buffers.get(piece.buffer()), own);
            List<MemorySegment> given =
                    stage.inputs().stream().map(regionOf).map(LaneRig::gather).toList();
            Iterator<MemorySegment> made =
                    download(stage.plan(), List.of(given)).getFirst().iterator();
            stage.downloads().forEach(piece -> regionOf.apply(piece).copyFrom(made.next()));
        }
        return plan.outputsOf(
                IntStream.range(0, plan.downloads().size())
                        .mapToObj(index -> buffers.get(inputs.size() + index))
                        .toList(),
                List.of());
    }

    @Override
    public void close() {
        Futures.join(CompletableFuture.runAsync(lane::close, thread));
        thread.close();
        hostPool.close();
    }

    /** The upload, every slice and the download are a piece each. Products are cut however quick they are. */
    private void runInPieces(Program program, long[] external, Lane.Buffers job) {
        mostSlices = 0;
        try (Block block = device.memory().take(program.footprintBytes(1))) {
            try (Arena arena = Arena.ofShared()) {
                // Or the block might still hold the whole job's answer.
                device.write(arena.allocate(block.sizeBytes()).fill((byte) 0x55), block.address());
            }
            Program.Run run = program.begin(block, external, job);
            advance(run, new Piece(List.of(), true, false, 0, null, false));
            Loops loops = program.plan().loops();
            loops.walk(0, program.work().size(), new Loops.Visitor() {
                @Override
                public void straight(int first, int end) {
                    for (int step = first; step < end; step++) {
                        long count = program.plan().primitives().get(step) instanceof Primitive.Gemm gemm
                                ? Math.min(slices, Tile.maxSlices(gemm, Double.MAX_VALUE))
                                : Math.clamp(program.work().get(step).maxSlices(), 1, slices);
                        for (long index = 0; index < count; index++) {
                            advance(
                                    run,
                                    new Piece(
                                            List.of(new Slice(step, index, count)),
                                            false,
                                            false,
                                            0,
                                            loops.testedAt(step),
                                            false));
                        }
                        mostSlices = Math.max(mostSlices, count);
                    }
                }

                // The first trip is cut, and the back end takes the rest.
                @Override
                public void loop(Loop loop) {
                    loops.walkToTest(loop, this);
                    if (run.goesOn()) {
                        loops.walk(loop.body(), loop.end(), this);
                        loops.walkToTest(loop, this);
                    }
                    while (run.goesOn()) {
                        advance(run, new Piece(List.of(), false, false, 0, loop, true));
                    }
                }
            });
            advance(run, new Piece(List.of(), false, true, 0, null, false));
        }
    }

    private void advance(Program.Run run, Piece piece) {
        Futures.join(CompletableFuture.supplyAsync(() -> run.advance(lane, piece), thread));
    }

    private long store(MemorySegment data, List<Block> blocks) {
        blocks.add(device.memory().take(data.byteSize()));
        try (Arena arena = Arena.ofShared()) {
            device.write(
                    arena.allocate(data.byteSize()).copyFrom(data),
                    blocks.getLast().address());
        }
        return blocks.getLast().address();
    }

    private void assertUnchanged(long address, MemorySegment stored) {
        try (Arena arena = Arena.ofShared()) {
            MemorySegment found = arena.allocate(stored.byteSize());
            device.read(address, found);
            assertThat(found.mismatch(stored))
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

    private static MemorySegment gather(Region region) {
        MemorySegment dense = heap(region.runs() * region.runBytes());
        region.copyTo(dense);
        return dense;
    }

    private static MemorySegment heap(long sizeBytes) {
        return MemorySegment.ofArray(new byte[(int) sizeBytes]);
    }
}
