package io.warpline.ops;

import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives a dtype to the numbers that come to one call without one. */
public final class BareNumbers {
    /** An operation's own choice of the dtype in which some of its inputs are read. */
    public interface Choice {
        /** {@code typed} has the dtype of each input that has one, by name. Empty leaves it to the usual rules. */
        Optional<DType> of(Arguments arguments, Map<String, DType> typed);
    }

    /**
     * How one input is read.
     *
     * @param rounds whether a float takes any number, even if that loses digits or becomes infinite
     */
    public record Reading(DType dtype, boolean rounds) {}

    private final Operation.Declaration declared;
    private final Arguments arguments;
    private final Map<String, DType> typed;
    private final boolean areWeak;

    /** The precision of the floating-point inputs. */
    private @Nullable DType floating;

    /** The dtype of a 64-bit integer input, whose values no float holds. */
    private @Nullable DType wide;

    /** What the typed inputs promote to. */
    private DType joint = DType.BOOL;

    BareNumbers(Operation.Declaration declared, Arguments arguments, Map<String, DType> typed, Integers integers) {
        this.declared = declared;
        this.arguments = arguments;
        this.typed = typed;
        this.areWeak = integers == Integers.NUMPY || declared.hasWeakNumbers;
        typed.forEach((input, given) -> {
            DType dtype = given.realPart();
            if (dtype.isInexact()) {
                floating = floating == null ? dtype : floating.promote(dtype);
            }
            if (!declared.holdsIndices(input) && !declared.selectors.contains(input)) {
                joint = joint.promote(dtype);
                wide = !dtype.isInexact() && dtype.sizeBytes() == Long.BYTES ? dtype : wide;
            }
        });
    }

    /** Of numbers that no operation reads, but that are an output. */
    public static Reading alone(Digits digits, Integers integers) {
        return integers == Integers.NUMPY
                ? new Reading(weak(digits, DType.BOOL), true)
                : new Reading(DType.FLOAT64, false);
    }

    public Reading of(String input, Digits digits) {
        if (declared.holdsIndices(input)) {
            boolean isMask = digits.areTruthValues() && !declared.indexInputs.contains(input);
            return new Reading(isMask ? DType.BOOL : DType.INT64, false);
        }
        Optional<DType> chosen =
                Optional.ofNullable(declared.valueDtypes.get(input)).flatMap(choice -> choice.of(arguments, typed));
        if (chosen.isPresent()) {
            return new Reading(chosen.get().realPart(), true);
        }
        if (!areWeak) {
            return new Reading(guarded(input, digits), false);
        }
        DType dtype = weak(digits, declared.selectors.contains(input) ? DType.BOOL : joint);
        boolean isInteger = !dtype.isInexact() && dtype != DType.BOOL;
        return new Reading(
                isInteger && declared.takesAnyWholeNumber ? holding(digits, dtype == DType.UINT64) : dtype, true);
    }

    /** Numbers never widen a job's floats, and only 64-bit integers make them integers. */
    private DType guarded(String input, Digits digits) {
        if (floating != null) {
            return floating;
        }
        if (wide == null || !digits.areWhole() || declared.selectors.contains(input)) {
            return DType.FLOAT64;
        }
        return declared.takesAnyWholeNumber ? holding(digits, wide == DType.UINT64) : wide;
    }

    /** NumPy's rule for Python's scalars. */
    private static DType weak(Digits digits, DType beside) {
        if (beside.isInexact()) {
            return beside;
        }
        if (digits.areTruthValues()) {
            return DType.BOOL;
        }
        if (!digits.areWhole()) {
            return DType.FLOAT64;
        }
        return beside == DType.BOOL ? DType.INT64 : beside;
    }

    /** A dtype that has every digit of whole numbers, if there is one. */
    private static DType holding(Digits digits, boolean prefersUnsigned) {
        if (digits.fitUnsigned() && (prefersUnsigned || !digits.fitSigned())) {
            return DType.UINT64;
        }
        return digits.fitSigned() ? DType.INT64 : DType.FLOAT64;
    }
}
