package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The inputs that an operation can take, in their order: required ones, and then either optional ones or any number of further ones. */
public final class InputNames {
    private final String operation;
    private final List<String> named;
    private final int leastCount;
    private final List<String> all;
    private final Map<String, Integer> positions;

    /** {@code leastCount} is how many of the first inputs every call has. */
    InputNames(String operation, List<String> named, int leastCount, boolean takesFurther) {
        this.operation = operation;
        this.named = named;
        this.leastCount = leastCount;
        this.all = takesFurther
                ? Stream.concat(named.stream(), ColumnNames.ALL.stream())
                        .distinct()
                        .limit(ColumnNames.MAX_COUNT)
                        .toList()
                : named;
        this.positions = ColumnNames.positionsOf(all);
    }

    public List<String> required() {
        return all.subList(0, leastCount);
    }

    /** Those of the {@linkplain #listed listed} ones that can be left out. */
    public List<String> optional() {
        return listed().stream().skip(leastCount).toList();
    }

    public boolean takesFurther() {
        return all.size() > named.size();
    }

    public boolean isFurther(String input) {
        return !named.contains(input);
    }

    /** The named ones, and the first two of the further ones. */
    public List<String> listed() {
        return takesFurther() ? all.subList(0, named.size() + 2) : named;
    }

    /** For a reader: a question mark follows an optional one, and an ellipsis stands for any number. */
    public List<String> spelling() {
        return takesFurther()
                ? Stream.concat(listed().stream(), Stream.of("...")).toList()
                : named.stream()
                        .map(name -> required().contains(name) ? name : name + "?")
                        .toList();
    }

    List<String> all() {
        return all;
    }

    /** The input that a client's name stands for. */
    String match(String given) {
        if (positions.containsKey(given)) {
            return given;
        }
        if (!takesFurther()) {
            return Names.match("input of " + operation, given, named);
        }
        if (!positions.containsKey(Names.lower(given))) {
            throw Problem.invalid(
                    "Unknown input of %s: %s. Its inputs are: %s, and z is followed by aa, up to %s.",
                    operation, Problem.quote(given), String.join(", ", spelling()), all.getLast());
        }
        return Names.lower(given);
    }

    /** The inputs of a call that is given these names, in order. They include the required ones, and further ones leave no gap. */
    List<String> ofCall(Collection<String> given) {
        BitSet taken = new BitSet();
        given.forEach(name -> taken.set(requireNonNull(positions.get(match(name)))));
        taken.set(0, takesFurther() ? Math.max(leastCount, taken.length()) : leastCount);
        return taken.stream().mapToObj(all::get).toList();
    }
}
