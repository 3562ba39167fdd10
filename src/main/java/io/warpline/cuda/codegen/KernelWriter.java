package io.warpline.cuda.codegen;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.DoesNotFit;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Listing;
import io.warpline.cuda.codegen.code.Parameters;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Extent;
import io.warpline.cuda.codegen.team.GlobalArray;
import io.warpline.cuda.codegen.team.Inputs;
import io.warpline.cuda.codegen.team.Mapping;
import io.warpline.cuda.codegen.team.SharedMemory;
import io.warpline.cuda.codegen.team.Tables;
import io.warpline.cuda.codegen.team.Team;
import io.warpline.cuda.codegen.team.Tiles;
import io.warpline.cuda.codegen.team.Walk;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.graph.Node;
import io.warpline.plan.Buffer;
import io.warpline.plan.LoopNest;
import io.warpline.plan.View;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the {@code Program} that {@code fused.cu} runs. */
public final class KernelWriter {
    /**
     * What a kernel is for.
     *
     * @param span how many positions of the folded axis one team takes, or 0 if there is none
     */
    public record Task(ItemProgram program, List<View> inputs, List<View> outputs, long span) {}

    /**
     * A kernel, and what it asks of a card.
     *
     * @param perItem for one item, as {@code once} is for a team's whole span
     * @param instructions in its code
     * @param registers the most words that its values take at one time
     * @param sharedBytes of a block
     * @param hasLoops whether some loop within an item is not written out
     * @param source its text, given how many blocks must fit a multiprocessor
     */
    public record Written(
            Cost perItem,
            Cost once,
            double instructions,
            int registers,
            int sharedBytes,
            boolean hasLoops,
            LoopNest nest,
            List<Buffer> arrays,
            List<Long> numbers,
            IntFunction<String> source) {
        public Written withSharedBytes(int bytes) {
            return new Written(perItem, once, instructions, registers, bytes, hasLoops, nest, arrays, numbers, source);
        }
    }

    private final Task task;
    private final List<Node> nodes;
    private final Context context;
    private final Code code;
    private final @Nullable Tiles tiles;
    private final Walk walk;
    private final Inputs inputs;
    private final Tables tables;
    private final Elements elements;
    private final List<GlobalArray> outputs = new ArrayList<>();
    private final Value isActive = Value.literal("active");

    private KernelWriter(Task task, Mapping mapping, SharedMemory.Use use) {
        ItemProgram program = task.program();
        this.task = task;
        this.nodes = program.graph().outputs();
        this.context = Context.of(mapping, use);
        this.code = context.code();
        this.tiles = mapping.isTiled() ? new Tiles(nodes.getFirst().shape(), mapping.tile()) : null;
        this.walk = new Walk(
                code,
                task.inputs().getFirst().axes().subList(0, program.batchRank()),
                task.span(),
                tiles == null ? 0 : tiles.count());
        this.inputs = new Inputs(context, walk, task.inputs(), program.batchRank());
        this.tables = new Tables(context);
        this.elements = new Elements(context, program.graph(), inputs, tables);
        for (View view : task.outputs()) {
            boolean isFolded = program.folded().contains(outputs.size());
            outputs.add(new GlobalArray(context, walk, Extent.of(view, program.batchRank()), true, isFolded));
        }
    }

    /**
     * Empty if the code would be too long, or a position within the item would not fit its int. It is written twice if the first attempt
     * shows that some inputs should be staged.
     */
    public static Optional<Written> write(Task task, Mapping mapping, SharedMemory.Use use) {
        if (task.program().graph().nodes().stream()
                .anyMatch(node -> node.shape().elementCount() > Integer.MAX_VALUE)) {
            return Optional.empty();
        }
        try {
            KernelWriter direct = new KernelWriter(task, mapping, use);
            direct.write(Set.of());
            Set<Integer> scattered = direct.inputs.scattered();
            KernelWriter writer = scattered.isEmpty() ? direct : new KernelWriter(task, mapping, use);
            if (!scattered.isEmpty()) {
                writer.write(scattered);
            }
            return Optional.of(writer.finish());
        } catch (DoesNotFit _) {
            return Optional.empty();
        }
    }

    private void write(Set<Integer> staged) {
        inputs.stage(staged, false);
        if (tiles != null) {
            for (List<Index> at : tiles.positionsOf(context, walk.tile())) {
                IntStream.range(0, nodes.size()).forEach(output -> put(output, new Team.Position(at, null), isActive));
            }
            outputs.forEach(output -> output.finishWriting(isActive));
        } else if (task.program().folds()) {
            writeFolding(staged);
        } else {
            IntStream.range(0, nodes.size()).forEach(output -> writeWhole(output, isActive));
        }
    }

    private void writeFolding(Set<Integer> staged) {
        Map<Integer, Folds.Running> running = new LinkedHashMap<>();
        task.program().folded().stream()
                .sorted()
                .forEach(output -> running.put(output, elements.folds().start(nodes.get(output))));
        walk.fold(position -> {
            inputs.stage(staged, true);
            for (int output = 0; output < nodes.size(); output++) {
                Folds.Running fold = running.get(output);
                if (fold == null) {
                    writeWhole(output, requireNonNull(code.both(isActive, walk.isPresent())));
                } else {
                    fold.add(walk.isPresent(), position);
                }
            }
        });
        running.forEach((output, fold) -> {
            View view = task.outputs().get(output);
            fold.finish(view.dtype())
                    .forEach((position, value) -> outputs.get(output).write(view, position, value, isActive));
            outputs.get(output).finishWriting(isActive);
        });
    }

    private void writeWhole(int output, Value isWanted) {
        Node node = nodes.get(output);
        if (!node.isEmpty()) {
            Work work = elements.work();
            context.team().each(work.shareOf(node), work.of(node) + 1, position -> put(output, position, isWanted));
            outputs.get(output).finishWriting(isWanted);
        }
    }

    private void put(int output, Team.Position position, Value isWanted) {
        outputs.get(output)
                .write(task.outputs().get(output), position, elements.of(nodes.get(output), position.at()), isWanted);
    }

    private Written finish() {
        Mapping mapping = context.mapping();
        Listing listing = new Listing(code.kernel, task.program().folds());
        Parameters parameters = walk.parameters();
        String team = KernelName.instance("ItemTeam", mapping.threads(), mapping.items(), mapping.isAcross());
        return new Written(
                listing.perItem(),
                listing.once(),
                listing.instructions(),
                listing.registers(),
                listing.sharedBytes() * (mapping.isInWarp() ? mapping.blockThreads() / KernelCall.WARP : 1),
                code.hasLoops(),
                parameters.nest(),
                parameters.buffers(),
                parameters.numbers(),
                blocks -> """
                        %sstruct Program {
                        using Team = %s;
                        static constexpr int RESIDENT_BLOCKS = %d, SHARED_BYTES = %d;
                        %s};
                        """.formatted(
                                tables.define(listing::needs),
                                team,
                                blocks,
                                listing.sharedBytes(),
                                parameters.define(listing.text())));
    }
}
