package io.warpline.cuda.codegen.code;

import io.warpline.cuda.driver.KernelCall;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.commons.numbers.core.ArithmeticUtils;

/**
 * A position along an axis, or an offset in memory: a constant, plus multiples of variables that only the running kernel knows. Equal
 * indices are the same element in the same thread.
 *
 * @param terms in the order in which their variables were made
 */
public record Index(List<Term> terms, long constant) {
    public static final Index ZERO = of(0);

    /** A number from 0 to {@code max}. Variables are compared by identity. */
    static final class Variable {
        private final int number;
        private final Value value;
        private final long max;
        private final Scope scope;
        private final boolean differsInTeam;
        private final long[] samples;

        /** {@code sample} gives its value in each lane of a typical warp. */
        Variable(int number, Value value, long max, Scope scope, boolean differsInTeam, IntToLongFunction sample) {
            this.number = number;
            this.value = value;
            this.max = max;
            this.scope = scope;
            this.differsInTeam = differsInTeam;
            this.samples = IntStream.range(0, KernelCall.WARP).mapToLong(sample).toArray();
        }

        Value value() {
            return value;
        }

        @Override
        public int hashCode() {
            return number;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }

    public record Term(Variable variable, long factor) {}

    public static Index of(long constant) {
        return new Index(List.of(), constant);
    }

    public static Index of(Variable variable) {
        return new Index(List.of(new Term(variable, 1)), 0);
    }

    /** The place of an element in row-major order. */
    public static Index flatten(List<Index> at, long[] lengths) {
        Index flat = ZERO;
        for (int axis = 0; axis < lengths.length; axis++) {
            flat = flat.times(lengths[axis]).plus(at.get(axis));
        }
        return flat;
    }

    public static List<Index> with(List<Index> at, int axis, Index index) {
        List<Index> changed = new ArrayList<>(at);
        changed.set(axis, index);
        return changed;
    }

    public Index plus(long more) {
        return new Index(terms, constant + more);
    }

    public Index plus(Index other) {
        if (other.terms.isEmpty() || terms.isEmpty()) {
            return new Index(terms.isEmpty() ? other.terms : terms, constant + other.constant);
        }
        List<Term> sum = new ArrayList<>(terms.size() + other.terms.size());
        int theirs = 0;
        for (Term term : terms) {
            long factor = term.factor;
            for (; theirs < other.terms.size() && other.terms.get(theirs).variable.number <= term.variable.number; ) {
                Term next = other.terms.get(theirs++);
                if (next.variable.equals(term.variable)) {
                    factor += next.factor;
                } else {
                    sum.add(next);
                }
            }
            if (factor != 0) {
                sum.add(new Term(term.variable, factor));
            }
        }
        sum.addAll(other.terms.subList(theirs, other.terms.size()));
        return new Index(sum, constant + other.constant);
    }

    public Index times(long factor) {
        List<Term> scaled = new ArrayList<>(terms.size());
        for (int place = 0; place < terms.size() && factor != 0; place++) {
            scaled.add(new Term(terms.get(place).variable, terms.get(place).factor * factor));
        }
        return new Index(scaled, constant * factor);
    }

    public boolean isConstant() {
        return terms.isEmpty();
    }

    public long min() {
        return -times(-1).max();
    }

    public long max() {
        long max = constant;
        for (Term term : terms) {
            max += Math.max(0, term.factor) * term.variable.max;
        }
        return max;
    }

    /** What divides every factor. It is 0 for a constant. */
    public long grain() {
        long grain = 0;
        for (Term term : terms) {
            grain = ArithmeticUtils.gcd(grain, term.factor);
        }
        return grain;
    }

    /** Whether the threads of one item may disagree about it. */
    public boolean differsInTeam() {
        return terms.stream().anyMatch(term -> term.variable.differsInTeam);
    }

    /** The outermost scope that knows it, if that lies within {@code outer}. */
    public Scope scope(Scope outer) {
        for (Term term : terms) {
            outer = outer.orDeeper(term.variable.scope);
        }
        return outer;
    }

    public long sample(int lane) {
        long sum = constant;
        for (Term term : terms) {
            sum += term.factor * term.variable.samples[lane];
        }
        return sum;
    }

    List<Variable> variables() {
        return terms.stream().map(Term::variable).toList();
    }

    /** As C++, which needs brackets around it. */
    @Override
    public String toString() {
        StringJoiner sum = new StringJoiner(" + ");
        terms.forEach(term -> sum.add(term.variable.value + (term.factor == 1 ? "" : " * " + term.factor)));
        return (constant != 0 || terms.isEmpty() ? sum.add(Long.toString(constant)) : sum).toString();
    }
}
