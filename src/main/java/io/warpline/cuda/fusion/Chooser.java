package io.warpline.cuda.fusion;

import com.github.benmanes.caffeine.cache.Cache;
import io.warpline.cuda.codegen.team.SharedMemory;
import io.warpline.cuda.fusion.Candidate.Trial;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.work.CostModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Chooses the fused kernels for a group. The group is written in several ways, and the best is taken. If that spills registers or gains
 * nothing, the group is cut in two, and each part is tried again.
 */
final class Chooser {
    /** Small jobs run many to a launch, so a kernel that they must have anyway is chosen for a launch of about this length. */
    private static final double AMPLE_NANOS = 500_000;

    /** Bounds the time to plan and compile one graph. Once so many different kernels have been tried, the rest are left apart. */
    private static final int MAX_CANDIDATES = 128;

    private final Graph graph;
    private final Set<Node> roots;
    private final Estimates estimates;
    private final Comparator<Trial> preference;
    private final Cache<Candidate.Key, List<Candidate.Outcome>> outcomes;
    private final Set<Candidate.Key> tried = new HashSet<>();

    /** {@code outcomes} spares a kernel that has been tried before, in any graph, from being written again. */
    Chooser(
            Graph graph,
            Estimates estimates,
            Comparator<Trial> preference,
            Cache<Candidate.Key, List<Candidate.Outcome>> outcomes) {
        this.graph = graph;
        this.roots = Set.copyOf(graph.roots().stream().map(Node::base).toList());
        this.estimates = estimates;
        this.preference = preference;
        this.outcomes = outcomes;
    }

    /** Whether it is an output or a check, but for any views. */
    boolean isRoot(Node node) {
        return roots.contains(node);
    }

    /** The fused kernels for a group. Members that none of them has stay as they are. */
    List<Trial> choose(List<Node> group) {
        if (tried.size() >= MAX_CANDIDATES) {
            return group.stream()
                    .filter(Members::isAlwaysFused)
                    .map(this::alone)
                    .toList();
        }
        boolean isNeeded = group.stream().anyMatch(Members::isAlwaysFused);
        if (!isNeeded && (group.getFirst().loop() != null || group.stream().noneMatch(estimates::isLarge))) {
            return List.of();
        }
        double apart = group.stream().mapToDouble(estimates::nanosApart).sum();
        double starts = (group.size() - 1) * CostModel.KERNEL_NANOS;
        double most = starts
                + (isNeeded ? apart : Math.min(Estimates.MAX_TIME_SHARE * apart, apart - Estimates.MIN_GAIN_NANOS));
        Subgraph subgraph = new Subgraph(group, true);
        boolean mayGain = estimates.nanosOf(Estimates.readBytesOf(subgraph)) < most
                && (group.size() > 1 || Candidate.isPairing(subgraph));
        if (!isNeeded && !mayGain) {
            return List.of();
        }
        double jobs = isNeeded ? Math.max(1, AMPLE_NANOS / apart) : 1;
        List<Trial> sound = trialsOf(subgraph, SharedMemory.Use.AMPLE, jobs).stream()
                .filter(trial -> trial.outcome().isSound())
                .sorted(preference)
                .toList();
        if (isNeeded && group.size() == 1) {
            return List.of(sound.isEmpty() ? alone(group.getFirst()) : sound.getFirst());
        }
        Optional<Trial> gaining =
                sound.stream().filter(trial -> trial.nanos() <= most).findFirst();
        boolean isLong = gaining.isPresent() && gaining.get().outcome().isLong();
        boolean isGood = gaining.isPresent() && !isLong;
        // Only a kernel's last reduction can be cut into spans, in which a warp's threads all load the same partner.
        int endOfPairs = isNeeded || isLong ? 0 : Candidate.endOfPairs(subgraph);
        boolean goesOnAfterPairs = 0 < endOfPairs && endOfPairs < group.size();
        if (isGood && !goesOnAfterPairs) {
            return List.of(gaining.get());
        }
        List<Trial> parts = cut(group, goesOnAfterPairs ? endOfPairs : group.size() / 2);
        double inParts = (nanosOf(parts, group) + starts) / (isGood ? Estimates.MAX_TIME_SHARE : 1);
        // A part that is always fused can turn out slower than was thought, so the whole gets a second chance.
        return sound.stream()
                .filter(trial -> trial.nanos() <= inParts && (isNeeded || trial.nanos() <= most))
                .findFirst()
                .map(List::of)
                .orElse(parts);
    }

    /** For a kernel that is always fused, with its inputs dense in memory. It then serves every graph. */
    Trial alone(Node kernel) {
        double jobs = Math.max(1, AMPLE_NANOS / estimates.nanosApart(kernel));
        Subgraph subgraph = new Subgraph(List.of(kernel), false);
        List<Trial> ample = trialsOf(subgraph, SharedMemory.Use.AMPLE, jobs);
        // Padding can make a transform's row two thirds longer.
        List<Trial> trials = ample.isEmpty() ? trialsOf(subgraph, SharedMemory.Use.LEAST, jobs) : ample;
        return trials.stream()
                .min(Comparator.<Trial, Boolean>comparing(
                                trial -> !trial.outcome().isSound())
                        .thenComparing(preference))
                .orElseThrow();
    }

    /** No kernel before the place reads one after it. */
    private List<Trial> cut(List<Node> group, int place) {
        return Stream.of(group.subList(0, place), group.subList(place, group.size()))
                .filter(_ -> place > 0)
                .flatMap(side -> Grouping.of(side, estimates.hardware()).stream())
                .flatMap(part -> choose(part).stream())
                .toList();
    }

    private double nanosOf(List<Trial> trials, List<Node> group) {
        Set<Node> left = new HashSet<>(group);
        trials.forEach(trial -> trial.candidate().members().forEach(left::remove));
        return trials.stream().mapToDouble(Trial::nanos).sum()
                + group.stream()
                        .filter(left::contains)
                        .mapToDouble(estimates::nanosApart)
                        .sum();
    }

    private List<Trial> trialsOf(Subgraph subgraph, SharedMemory.Use use, double jobs) {
        List<Node> members = subgraph.members();
        List<Node> wanted = wantedOf(members);
        List<Items> ways = Grouping.isElementWise(members)
                ? Items.tiled(subgraph, wanted)
                : Items.of(subgraph, estimates.hardware());
        List<Trial> trials = new ArrayList<>();
        for (Items way : ways) {
            Candidate candidate = new Candidate(way, wanted, use, estimates);
            // Jobs of about one size are tried as one.
            Candidate.Key key = candidate.keyFor(Long.highestOneBit((long) jobs));
            tried.add(key);
            outcomes.get(key, _ -> candidate.outcomes((double) key.jobs()))
                    .forEach(outcome -> trials.add(new Trial(candidate, outcome)));
        }
        return trials;
    }

    /** The members, or their results, that are roots or that some other kernel reads. */
    private List<Node> wantedOf(List<Node> members) {
        return members.stream()
                .flatMap(member -> member.op().types(member.inputs()).size() > 1
                        ? graph.readersOf(member).stream()
                        : Stream.of(member))
                .filter(node -> isReadOutside(node, Set.copyOf(members)))
                .toList();
    }

    private boolean isReadOutside(Node source, Set<Node> members) {
        Set<Node> seen = new HashSet<>();
        Deque<Node> unseen = new ArrayDeque<>();
        for (Node node = source; node != null; node = unseen.poll()) {
            boolean passesOn = node.equals(source) || node.op().isFusible() || Members.isTransparent(node);
            if ((node.equals(source) || !members.contains(node)) && (roots.contains(node) || !passesOn)) {
                return true;
            }
            graph.readersOf(node).stream()
                    .filter(reader -> passesOn && seen.add(reader))
                    .forEach(unseen::add);
        }
        return false;
    }
}
