package io.warpline.cuda.fusion;

import io.warpline.cuda.driver.Hardware;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gathers kernels into groups that could each be one, by their shapes alone.
 *
 * <p>It takes the kernels in order. Each joins the groups whose results it reads, and those that read what it reads, as far as the whole
 * can still be cut into items that fit. A group is closed once a kernel outside has read it. So nothing outside an open group depends on
 * it, and no join can make a cycle.
 */
final class Grouping {
    /** Bounds the time to compile a kernel, and keeps planning linear in the graph. */
    private static final int MAX_MEMBERS = 48;

    private static final int MAX_OPERANDS = 48;

    /** Of nodes that each read the one before. The code for the last is written by recursion, down to the first. */
    private static final int MAX_CHAIN = 200;

    /** Kernels that read the same memory are worth joining only if it is too large to stay in the cache for free. */
    private static final long MIN_COMMON_BYTES = 1 << 20;

    /** Of the earlier kernels that read it, only the last few are tried. */
    private static final int MAX_SIBLINGS = 4;

    private static final class Group {
        final List<Node> members;

        /** The most items into which it can be cut. */
        final long items;

        boolean isOpen = true;

        Group(List<Node> members, long items) {
            this.members = members;
            this.items = items;
        }
    }

    private final Hardware hardware;
    private final Map<Node, Group> groups = new HashMap<>();

    /** By a node in memory. */
    private final Map<Node, Deque<Node>> lastReaders = new HashMap<>();

    private Grouping(Hardware hardware) {
        this.hardware = hardware;
    }

    /** Of the kernels among these, which must include every kernel that lies between two of them. Lone ones are groups too. */
    static List<List<Node>> of(List<Node> kernels, Hardware hardware) {
        Grouping grouping = new Grouping(hardware);
        kernels.forEach(kernel -> grouping.add(kernel, Members.canJoin(kernel)));
        return kernels.stream()
                .map(grouping.groups::get)
                .filter(Objects::nonNull)
                .distinct()
                .map(group -> group.members)
                .toList();
    }

    /** The nodes in memory that a kernel reads, through its formulas, and those behind the copies that it can do without. */
    static Set<Node> sourcesOf(Node kernel) {
        Set<Node> seen = new LinkedHashSet<>();
        Deque<Node> unseen = new ArrayDeque<>(kernel.inputs());
        for (Node node = unseen.poll(); node != null; node = unseen.poll()) {
            if (seen.add(node) && (node.op().isFusible() || Members.isTransparent(node))) {
                unseen.addAll(node.inputs());
            }
        }
        seen.removeIf(node -> node.op().isFusible());
        return seen;
    }

    static Node kernelOf(Node source) {
        return source.op() instanceof ArrayOp.Result ? source.input(0) : source;
    }

    static boolean isElementWise(List<Node> members) {
        return members.stream()
                .allMatch(member -> member.op() instanceof ArrayOp.Store || member.op() instanceof ArrayOp.Concat);
    }

    private void add(Node kernel, boolean isJoinable) {
        List<Node> sources = sourcesOf(kernel).stream()
                .sorted(Comparator.comparingLong(source -> -source.type().sizeBytes()))
                .toList();
        List<Node> producers = sources.stream().map(Grouping::kernelOf).toList();
        if (isJoinable) {
            groups.put(kernel, new Group(List.of(kernel), itemsOf(new Subgraph(List.of(kernel), true))));
            producers.forEach(producer -> join(producer, kernel));
        }
        // One that is read from outside can join nothing more, not even as a sibling.
        producers.stream()
                .map(groups::get)
                .filter(group -> group != null && !group.equals(groups.get(kernel)))
                .forEach(group -> group.isOpen = false);
        for (Node source : sources) {
            if (isJoinable && source.type().sizeBytes() >= MIN_COMMON_BYTES) {
                Deque<Node> siblings = lastReaders.computeIfAbsent(source, _ -> new ArrayDeque<>());
                siblings.forEach(sibling -> join(sibling, kernel));
                siblings.addFirst(kernel);
                if (siblings.size() > MAX_SIBLINGS) {
                    siblings.removeLast();
                }
            }
        }
    }

    private void join(Node earlier, Node kernel) {
        Group first = groups.get(earlier);
        Group second = groups.get(kernel);
        if (first == null
                || second == null
                || first.equals(second)
                || !first.isOpen
                || first.members.size() + second.members.size() > MAX_MEMBERS
                || !Objects.equals(earlier.loop(), kernel.loop())) {
            return;
        }
        List<Node> members = new ArrayList<>(
                Stream.concat(first.members.stream(), second.members.stream()).toList());
        members.sort(Comparator.comparingInt(Node::id));
        Subgraph subgraph = new Subgraph(members, true);
        if (subgraph.longestChain() > MAX_CHAIN || subgraph.operands().size() > MAX_OPERANDS) {
            return;
        }
        long items = itemsOf(subgraph);
        // What is broadcast to its reader is better computed once, and would take the reader's batch into one item.
        long own = kernel.shape().elementCount();
        boolean isBroadcast = 2 * earlier.shape().elementCount() <= own;
        boolean fits = isElementWise(members)
                ? !isBroadcast || kernel.op() instanceof ArrayOp.Concat
                : items > 1
                        || (items == 1
                                && (Math.min(first.items, second.items) <= 1
                                        || (!isBroadcast && earlier.shape().elementCount() < 2 * own)));
        if (fits) {
            Group both = new Group(members, items);
            members.forEach(member -> groups.put(member, both));
        }
    }

    /** Or 0, if it cannot be cut so that they fit. */
    private long itemsOf(Subgraph subgraph) {
        return Items.of(subgraph, hardware).stream()
                .mapToLong(Items::count)
                .max()
                .orElse(0);
    }
}
