package io.warpline.cuda.codegen.code;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import org.apache.commons.numbers.core.ArithmeticUtils;
import org.jspecify.annotations.Nullable;

/** The arithmetic on indices that may take a new variable. It mostly does not, since the ranges of the variables are known. */
public final class Indices {
    /** The quotient is rounded down. */
    public record Division(Index quotient, Index remainder) {}

    /** Where a variable that is a remainder comes from. */
    private record Origin(Index dividend, long divisor, Index quotient) {}

    private record Cycle(List<Index.Term> terms, long length) {}

    private final Code code;
    private final Map<Value, Index> variables = new HashMap<>();
    private final Map<Index.Variable, Origin> remainders = new HashMap<>();

    /** For the variable part of a wrapped index, an index that is equal to it but for whole lengths. */
    private final Map<Cycle, Index> unwrapped = new HashMap<>();

    public Indices(Code code) {
        this.code = code;
    }

    /** For a value that the current scope has, from 0 to {@code max}. */
    public Index of(Value value, long max, boolean differsInTeam, IntToLongFunction sample) {
        int number = variables.size();
        return variables.computeIfAbsent(
                value,
                _ -> max == 0
                        ? Index.ZERO
                        : Index.of(new Index.Variable(number, value, max, code.current(), differsInTeam, sample)));
    }

    public Division divide(Index index, long divisor) {
        List<Index.Term> whole = new ArrayList<>();
        List<Index.Term> others = new ArrayList<>();
        index.terms().forEach(term -> (term.factor() % divisor == 0 ? whole : others).add(term));
        long carried = Math.floorDiv(new Index(others, index.constant()).min(), divisor);
        Index quotient = exactly(new Index(whole, 0), divisor).plus(carried);
        Index left = new Index(others, index.constant() - carried * divisor);
        if (left.max() < divisor) {
            return new Division(quotient, left);
        }
        // Neighbours that cannot differ in their quotient share its variable.
        long grain = ArithmeticUtils.gcd(left.grain(), divisor);
        Index dividend = exactly(left, grain);
        long by = divisor / grain;
        Index more = derive(dividend, dividend.max() / by, x -> x / by, "static_cast<int>(($) / $u)", dividend, by);
        Index rest = derive(dividend, by - 1, x -> x % by, "static_cast<int>(($) % $u)", dividend, by);
        rest.variables().forEach(variable -> remainders.put(variable, new Origin(dividend, by, more)));
        return new Division(quotient.plus(more), rest.times(grain).plus(left.constant() % grain));
    }

    /** The position of an element, from its place in row-major order. */
    public List<Index> unflatten(Index flat, long[] lengths) {
        Index[] at = new Index[lengths.length];
        long outer = Arrays.stream(lengths).reduce(1, Math::multiplyExact);
        for (int axis = lengths.length - 1; axis >= 0; axis--) {
            outer /= lengths[axis];
            Division split = outer == 1 ? new Division(Index.ZERO, flat) : divide(flat, lengths[axis]);
            at[axis] = split.remainder();
            flat = split.quotient();
        }
        return List.of(at);
    }

    /** Puts together again what {@link #divide} took apart, wherever an offset has both parts in their places. */
    public Index rejoined(Index offset) {
        for (Index.Term term : offset.terms()) {
            Origin origin = remainders.get(term.variable());
            Index quotients = origin == null ? Index.ZERO : origin.quotient().times(term.factor() * origin.divisor());
            if (origin != null && offset.terms().containsAll(quotients.terms())) {
                return rejoined(offset.plus(quotients.times(-1))
                        .plus(Index.of(term.variable()).times(-term.factor()))
                        .plus(origin.dividend().times(term.factor())));
            }
        }
        return offset;
    }

    /** The remainder by a length. However often a position is shifted and wrapped, it comes out as the same index. */
    public Index wrapped(Index index, long length) {
        Index earlier = unwrapped.get(new Cycle(index.terms(), length));
        Index whole = earlier == null ? index : earlier.plus(index.constant());
        Index rest = divide(whole, length).remainder();
        unwrapped.putIfAbsent(new Cycle(rest.terms(), length), whole.plus(-rest.constant()));
        return rest;
    }

    /** The nearest position from 0 to {@code last}. */
    public Index clamped(Index index, long last) {
        if (index.min() >= 0 && index.max() <= last) {
            return index;
        }
        if (index.min() >= last || index.max() <= 0) {
            return Index.of(index.min() >= last ? last : 0);
        }
        String format = index.min() < 0 ? "min(max($, 0), $)" : "min($, $)";
        return derive(index, last, x -> Math.clamp(x, 0, last), format, index, last);
    }

    /** A guard that holds up to {@code last}, or null if the index never passes that. */
    @Nullable
    public Value isAtMost(Index index, long last) {
        return index.max() <= last
                ? null
                : code.within(index.scope(code.kernel), () -> code.let(0, Cost.ONE, "$ <= $", index, last));
    }

    /** The divisor divides every factor. */
    private static Index exactly(Index index, long divisor) {
        return new Index(
                index.terms().stream()
                        .map(term -> new Index.Term(term.variable(), term.factor() / divisor))
                        .toList(),
                index.constant() / divisor);
    }

    private Index derive(Index from, long max, LongUnaryOperator rule, String format, Object... arguments) {
        return code.within(
                from.scope(code.kernel),
                () -> of(
                        code.let(Scope.Role.ADDRESS, 1, Cost.of(2), format, arguments),
                        max,
                        from.differsInTeam(),
                        lane -> rule.applyAsLong(from.sample(lane))));
    }
}
