package io.warpline.engine.executable;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Region;
import io.warpline.plan.Split;
import java.lang.foreign.MemorySegment;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job cut into parts of {@code partItems} items, of which the last may have fewer.
 *
 * @param combine the stage that follows the parts, if they leave states
 */
public record ChosenSplit(
        long items,
        long partItems,
        Stage full,
        Stage last,
        @Nullable Stage combine) {
    /** What a separate run of a strided copy costs, in bytes. */
    private static final long RUN_COST = 256;

    public record Stage(Split.Stage planned, Executable executable) {
        long cost() {
            return executable.cost()
                    + RUN_COST
                            * Stream.concat(planned.inputs().stream(), planned.downloads().stream())
                                    .mapToLong(portion -> portion.runs() - 1)
                                    .sum();
        }
    }

    public long parts() {
        return Math.ceilDiv(items, partItems);
    }

    /** The parts, and the stage that combines them. */
    public long taskCount() {
        return parts() + (combine == null ? 0 : 1);
    }

    public Stage stageOf(long task) {
        return task == parts() ? requireNonNull(combine) : task == parts() - 1 ? last : full;
    }

    public Stream<Stage> stages() {
        return Stream.concat(Stream.of(full, last), Stream.ofNullable(combine)).distinct();
    }

    /** How many of the tasks run one of its {@link #stages}. */
    public long runsOf(Stage stage) {
        return stage.equals(full) ? parts() - (last.equals(full) ? 0 : 1) : 1;
    }

    double cost() {
        return (double) full.cost() * (double) (parts() - 1)
                + (double) last.cost()
                + (combine == null ? 0 : (double) combine.cost());
    }

    /** The sizes of the buffers that have an entry for each part, by their numbers. */
    public SortedMap<Integer, Long> entryBuffers() {
        SortedMap<Integer, Long> sizes = new TreeMap<>();
        for (Split.Portion portion : full.planned().downloads()) {
            if (portion.share() == Split.Share.ENTRY) {
                sizes.put(portion.buffer(), portion.itemBytes() * parts());
            }
        }
        return sizes;
    }

    /** One task's share of a buffer. */
    public Region regionOf(Split.Portion portion, MemorySegment buffer, long task) {
        long size = portion.itemBytes();
        long first = task * partItems;
        return switch (portion.share()) {
            case WHOLE -> Region.of(buffer);
            case ENTRY -> Region.of(buffer.asSlice(task * size, size));
            case ITEMS ->
                buffer.byteSize() == 0
                        ? Region.NOWHERE
                        : new Region(
                                buffer.asSlice(first * size),
                                portion.runs(),
                                Math.min(partItems, items - first) * size,
                                items * size);
        };
    }
}
