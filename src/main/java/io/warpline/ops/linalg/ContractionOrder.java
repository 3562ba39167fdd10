package io.warpline.ops.linalg;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Chooses which two factors of an {@code einsum} to multiply next. A factor is the set of its axes' labels.
 *
 * @param lengths of the axes, by label
 * @param result the labels that are never summed over
 */
record ContractionOrder(Map<Integer, Long> lengths, Set<Integer> result) {
    /**
     * Two factors, by their places.
     *
     * @param kept the labels of their product: those that the result or another factor has
     */
    record Pair(int first, int second, Set<Integer> kept) {
        /** The other factors, and then the product. */
        <T> List<T> replaceIn(List<T> factors, T product) {
            List<T> rest = new ArrayList<>(factors);
            rest.remove(second);
            rest.remove(first);
            rest.add(product);
            return rest;
        }
    }

    /** So many factors can be multiplied in 180 orders, and one more in 2,700. */
    private static final int MAX_SEARCHED_FACTORS = 5;

    /**
     * Of a few factors, the pair that starts the order with the fewest multiplications in all. Of more, the pair that takes the fewest
     * itself. Factors with no label in common then wait, as their product only makes later ones larger.
     */
    Pair next(List<Set<Integer>> factors) {
        Comparator<Pair> byWork = factors.size() <= MAX_SEARCHED_FACTORS
                ? Comparator.comparingDouble(pair -> leastWork(factors, pair))
                : Comparator.<Pair, Boolean>comparing(
                                pair -> Collections.disjoint(factors.get(pair.first()), factors.get(pair.second())))
                        .thenComparingDouble(pair -> work(factors, pair));
        return Collections.min(pairsOf(factors), byWork);
    }

    private double leastWork(List<Set<Integer>> factors, Pair start) {
        List<Set<Integer>> rest = start.replaceIn(factors, start.kept());
        return work(factors, start)
                + pairsOf(rest).stream()
                        .mapToDouble(pair -> leastWork(rest, pair))
                        .min()
                        .orElse(0);
    }

    private double work(List<Set<Integer>> factors, Pair pair) {
        return union(factors.get(pair.first()), factors.get(pair.second())).stream()
                .mapToDouble(label -> requireNonNull(lengths.get(label)).doubleValue())
                .reduce(1, (product, length) -> product * length);
    }

    private List<Pair> pairsOf(List<Set<Integer>> factors) {
        Map<Integer, Integer> holders = new HashMap<>();
        factors.forEach(factor -> factor.forEach(label -> holders.merge(label, 1, Integer::sum)));
        List<Pair> pairs = new ArrayList<>();
        for (int second = 1; second < factors.size(); second++) {
            for (int first = 0; first < second; first++) {
                Set<Integer> a = factors.get(first);
                Set<Integer> b = factors.get(second);
                Set<Integer> kept = union(a, b);
                kept.removeIf(label -> !result.contains(label)
                        && requireNonNull(holders.get(label)) == (a.contains(label) && b.contains(label) ? 2 : 1));
                pairs.add(new Pair(first, second, kept));
            }
        }
        return pairs;
    }

    private static Set<Integer> union(Set<Integer> a, Set<Integer> b) {
        Set<Integer> both = new TreeSet<>(a);
        both.addAll(b);
        return both;
    }
}
