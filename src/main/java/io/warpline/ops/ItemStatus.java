package io.warpline.ops;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How a factorisation went for one item of a batch. Clients and kernels rely on the numbers. */
public enum ItemStatus {
    SINGULAR(1, Code.SINGULAR, "is singular"),
    NOT_POSITIVE_DEFINITE(2, Code.NOT_POSITIVE_DEFINITE, "is not positive definite"),
    NON_FINITE(3, Code.NON_FINITE, "holds NaN or infinity"),
    NO_CONVERGENCE(4, Code.NO_CONVERGENCE, "did not converge");

    public static final int OK = 0;
    private static final int MAX_LISTED_ITEMS = 100;

    private final int number;
    private final Code code;
    private final String phrase;

    ItemStatus(int number, Code code, String phrase) {
        this.number = number;
        this.code = code;
        this.phrase = phrase;
    }

    public int number() {
        return number;
    }

    /** Throws the problem that names the failed items among these int32 statuses, if there are any. */
    static void requireNoFailure(MemorySegment statuses, String input) {
        long itemCount = statuses.byteSize() / Integer.BYTES;
        List<Long> failed = new ArrayList<>();
        for (long item = 0; item < itemCount && failed.size() < MAX_LISTED_ITEMS; item++) {
            if (statuses.getAtIndex(JAVA_INT_UNALIGNED, item) != OK) {
                failed.add(item);
            }
        }
        if (failed.isEmpty()) {
            return;
        }
        int number = statuses.getAtIndex(JAVA_INT_UNALIGNED, failed.getFirst());
        ItemStatus first = Stream.of(values())
                .filter(status -> status.number == number)
                .findAny()
                .orElseThrow();
        String detail = "The matrix in '" + input + "' at flat batch index " + failed.getFirst() + " " + first.phrase
                + ". Mend it, or pass on_error=nan to get the other items and a status for each.";
        throw new Problem(first.code, detail, failed);
    }
}
