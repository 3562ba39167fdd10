package io.warpline.cpu.strip;

import io.warpline.cpu.compile.Kernel;
import io.warpline.plan.Buffer;
import io.warpline.plan.Formula;
import io.warpline.plan.Term;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.List;

/**
 * A kernel, with what its inputs' numbers stand for.
 *
 * @param tables the operands that hold the jobs' own numbers
 */
record Source(Kernel kernel, List<Buffer> operands, List<Double> constants, List<Integer> tables) {

    /** With the words that store a formula's value in {@code target}. */
    static Source encoding(Formula formula, DType target) {
        List<Term> terms = formula.terms();
        return of(formula, terms, Kernel.encoding(terms, target));
    }

    /** With the parts of its value. */
    static Source computing(Formula formula, DType target) {
        List<Term> terms = formula.terms();
        return of(formula, terms, Kernel.computing(terms, target));
    }

    /** With the parts of a buffer's elements. */
    static Source reading(Buffer buffer, DType target) {
        Kernel kernel = Kernel.computing(List.of(new Term.Load(buffer.dtype(), 0)), target);
        return new Source(kernel, List.of(buffer), List.of(), List.of());
    }

    private static Source of(Formula formula, List<Term> terms, Kernel kernel) {
        return new Source(
                kernel,
                formula.operands().stream().map(View::buffer).toList(),
                formula.constants(),
                terms.stream()
                        .filter(Term.Argument.class::isInstance)
                        .map(term -> ((Term.Argument) term).operand())
                        .distinct()
                        .toList());
    }

    /** About what a strip of the grid takes. */
    double nanosPerStrip(Grid grid) {
        return grid.capacity() * kernel.nanosPerPosition();
    }
}
