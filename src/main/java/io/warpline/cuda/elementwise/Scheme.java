package io.warpline.cuda.elementwise;

import io.warpline.cuda.compile.KernelName;
import io.warpline.plan.Formula;
import io.warpline.plan.Operator;
import io.warpline.plan.Term;
import io.warpline.tensor.DType;
import java.util.Map;
import java.util.TreeMap;

/** How a kernel shares out the positions of a large map. A band is some of its blocks, which take neighbouring positions. */
sealed interface Scheme permits Packs, Tiles {
    /** With more operations for each element, arithmetic hides the wait for memory, and more elements would only lengthen the code. */
    double MAX_LIGHT_OPERATIONS = 8;

    KernelName kernel();

    /** Of one job. */
    long bands();

    long blocksPerBand();

    /** The first position of a band, or of what follows the last. */
    long positionOf(long band);

    /** The fields of its kernel's own parameter. */
    long[] layout();

    /** The operands that a formula reads at its own position, and the size of each one's elements. */
    static Map<Integer, Integer> loadedSizes(Formula formula) {
        Map<Integer, Integer> sizes = new TreeMap<>();
        for (Term term : formula.terms()) {
            if (term instanceof Term.Load(DType dtype, int operand)) {
                sizes.put(operand, dtype.sizeBytes());
            }
        }
        return sizes;
    }

    static boolean isLight(Formula formula) {
        return formula.terms().stream()
                        .mapToDouble(term -> term instanceof Term.Apply apply && apply.operator() != Operator.CAST
                                ? apply.operator().operations(apply.dtype(), 3 * MAX_LIGHT_OPERATIONS)
                                : 0)
                        .sum()
                <= MAX_LIGHT_OPERATIONS;
    }
}
