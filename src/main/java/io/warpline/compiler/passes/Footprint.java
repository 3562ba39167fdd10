package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import io.warpline.plan.Formula;
import io.warpline.work.CostModel;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a fusible node would bring into a kernel: the set of the nodes beneath it, down to those in memory. A node that it reaches by two
 * ways counts once, unless views lie between.
 */
final class Footprint {
    static final Footprint NONE = new Footprint(new Entry[0]);

    /**
     * One node, as it is seen through some views.
     *
     * @param key tells it from the others, and orders them
     * @param work what computing it costs for each element, in bytes of memory traffic
     * @param memory the node whose elements it reads, if any
     * @param isScalar whether it is the same through any view
     */
    private record Entry(
            long key,
            int operands,
            int constants,
            double work,
            @Nullable Node memory,
            boolean isScalar,
            boolean isRandom) {}

    /** A node's own entry has its id in the upper half of its key. The lower half numbers those that a view shows. */
    private static final int ID_SHIFT = Integer.SIZE;

    private final Entry[] entries;

    private Footprint(Entry[] entries) {
        this.entries = entries;
    }

    /** Of a node in memory. */
    static Footprint ofMemory(Node node) {
        return of(node, 1, 0, 0, node, false);
    }

    /** Of a fusible node. {@code beneath} is that of the inputs that it reads as formulas. */
    static Footprint of(Node node, Footprint beneath, CostModel costs) {
        Footprint own = switch (node.op()) {
            case ArrayOp.Constant _ -> of(node, 0, 1, 0, null, true);
            case ArrayOp.Argument _ -> of(node, 0, 1, 0, null, true).and(of(node.input(0), 1, 0, 0, null, true));
            case ArrayOp.Iota _ -> of(node, 1, 0, 0, null, false);
            case ArrayOp.Lookup(int axis) -> of(node, 0, 2, 0, null, false).and(ofLines(node.input(0), axis));
            case ArrayOp.Apply apply ->
                of(
                        node,
                        0,
                        0,
                        costs.bytesOf(apply.operator(), node.inputs().getLast().dtype()),
                        null,
                        false);
            default -> of(node, 0, 0, 0, null, false);
        };
        return own.and(node.isView() ? beneath.through(node) : beneath);
    }

    Footprint and(Footprint other) {
        Entry[] both = new Entry[entries.length + other.entries.length];
        int count = 0;
        for (int mine = 0, theirs = 0; mine < entries.length || theirs < other.entries.length; ) {
            int order = mine == entries.length
                    ? 1
                    : theirs == other.entries.length ? -1 : Long.compare(entries[mine].key, other.entries[theirs].key);
            both[count++] = order <= 0 ? entries[mine] : other.entries[theirs];
            mine += order <= 0 ? 1 : 0;
            theirs += order >= 0 ? 1 : 0;
        }
        return new Footprint(count == both.length ? both : Arrays.copyOf(both, count));
    }

    /** No less than the terms of its formula. */
    int size() {
        return entries.length;
    }

    int operands() {
        int operands = 0;
        for (Entry entry : entries) {
            operands += entry.operands;
        }
        return operands;
    }

    boolean fits(int maxSize) {
        int constants = 0;
        for (Entry entry : entries) {
            constants += entry.constants;
        }
        return size() <= maxSize && operands() <= Formula.MAX_OPERANDS && constants <= Formula.MAX_CONSTANTS;
    }

    /** Whether it is a function of random numbers, and reads little else. */
    boolean isRandom(long elements) {
        return Stream.of(entries).anyMatch(Entry::isRandom) && readBytes(elements) < (double) elements;
    }

    /** For each element. */
    double workBytes() {
        return Stream.of(entries).mapToDouble(Entry::work).sum();
    }

    /** What one pass over so many elements reads. An operand with fewer is broadcast, and comes from the cache. */
    double readBytes(long elements) {
        return Stream.of(entries)
                .map(Entry::memory)
                .filter(Objects::nonNull)
                .mapToDouble(
                        memory -> (double) Math.min(elements, memory.shape().elementCount())
                                * memory.dtype().sizeBytes())
                .sum();
    }

    /** Lookups along one axis of a node share their operand. */
    private static Footprint ofLines(Node source, int axis) {
        long key = ((long) source.id() << ID_SHIFT) + Integer.MAX_VALUE + axis;
        return new Footprint(new Entry[] {new Entry(key, 1, 0, 0, source, false, false)});
    }

    private Footprint through(Node view) {
        Entry[] seen = entries.clone();
        for (int index = 0; index < seen.length; index++) {
            Entry entry = seen[index];
            seen[index] = entry.isScalar
                    ? entry
                    : new Entry(
                            ((long) view.id() << ID_SHIFT) + 1 + index,
                            entry.operands,
                            entry.constants,
                            entry.work,
                            entry.memory,
                            false,
                            entry.isRandom);
        }
        Arrays.sort(seen, Comparator.comparingLong(Entry::key));
        return new Footprint(seen);
    }

    private static Footprint of(
            Node node, int operands, int constants, double work, @Nullable Node memory, boolean isScalar) {
        boolean isRandom =
                node.op() instanceof ArrayOp.Apply apply && apply.operator().isRandom();
        return new Footprint(new Entry[] {
            new Entry((long) node.id() << ID_SHIFT, operands, constants, work, memory, isScalar, isRandom)
        });
    }
}
