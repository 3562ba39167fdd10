package io.warpline.problem;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Finds what an unknown name was meant to be. A wrong guess is worse than none, since it leads to a wrong result. */
final class Suggestions {
    private static final int MAX_COMPARED_NAMES = 500;
    private static final int MAX_COMPARED_LENGTH = 200;

    /** A name this long may have two slips. */
    private static final int LONG_NAME = 7;

    /** Two swapped letters count as one slip. */
    private static final DamerauLevenshteinDistance DISTANCE = new DamerauLevenshteinDistance();

    private static final Pattern MODULE = Pattern.compile("^((np|numpy|scipy|linalg|fft|signal|ndimage|special)\\.)+");

    /** Each lists the names that NumPy, SciPy and the Array API have for one thing. */
    private static final List<List<String>> SYNONYMS = Stream.of(
                    "abs absolute fabs",
                    "acos arccos",
                    "acosh arccosh",
                    "asin arcsin",
                    "asinh arcsinh",
                    "astype cast",
                    "atan arctan",
                    "atan2 arctan2",
                    "atanh arctanh",
                    "axis axes dim dims",
                    "bitwise_invert invert bitwise_not",
                    "bitwise_left_shift left_shift",
                    "bitwise_right_shift right_shift",
                    "concat concatenate",
                    "conj conjugate",
                    "cumulative_prod cumprod",
                    "cumulative_sum cumsum",
                    "diagonal diag",
                    "divide true_divide",
                    "fftconvolve oaconvolve",
                    "matmul dot",
                    "max amax",
                    "mean average",
                    "median_filter medfilt",
                    "min amin",
                    "permute_dims transpose",
                    "pow power",
                    "prod product",
                    "remainder mod",
                    "round around rint",
                    "shape newshape",
                    "unique_values unique",
                    "vecdot vdot",
                    "vector_norm norm")
            .map(names -> List.of(names.split(" ")))
            .toList();

    /** Names in NumPy, SciPy and their kin that are spelt nearly as one of ours, but mean something else. */
    private static final Set<String> LOOKALIKES = Set.of("""
            bfloat16 coshm cosm dft dst dstack dstn eigs eigsh erfcx erfi exp1 expi expn fht fmax fmin hfft2 \
            hfftn hilbert2 histogramdd hstack idst idstn ifht ihfft2 ihfftn interpn isnat iv lfiltic logm logspace \
            pinvh qmr qz rq signm sinc sinhm sinm spsolve_triangular sqrtm svds tanhm tanm tri vstack""".split(" "));

    private Suggestions() {}

    /** The entry of {@code known} that is another name for {@code given}, or else a near miss. */
    static Optional<String> of(String given, Collection<String> known) {
        if (given.length() > MAX_COMPARED_LENGTH) {
            return Optional.empty();
        }
        String name = MODULE.matcher(Names.lower(given)).replaceFirst("");
        return Stream.concat(
                        Stream.of(name),
                        SYNONYMS.stream().filter(names -> names.contains(name)).flatMap(List::stream))
                .filter(known::contains)
                .findFirst()
                .or(() -> LOOKALIKES.contains(name) ? Optional.empty() : nearest(name, known));
    }

    private static Optional<String> nearest(String name, Collection<String> known) {
        return known.stream()
                .limit(MAX_COMPARED_NAMES)
                .filter(candidate -> isNear(name, Names.lower(candidate)))
                .min(Comparator.comparing(candidate -> DISTANCE.apply(name, Names.lower(candidate))));
    }

    /** Other digits make another thing, as in log2 and int4, and so does the only letter of a name. */
    private static boolean isNear(String name, String candidate) {
        int slips = Math.min(name.length(), candidate.length()) >= LONG_NAME ? 2 : 1;
        return Math.abs(name.length() - candidate.length()) <= slips
                && Arrays.equals(digitsOf(name), digitsOf(candidate))
                && DISTANCE.apply(name, candidate) <= Math.min(slips, Math.max(name.length(), candidate.length()) - 1);
    }

    private static int[] digitsOf(String name) {
        return name.chars().filter(Character::isDigit).sorted().toArray();
    }
}
