package io.warpline.plan;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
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

    /** Of the numbers within a plan, where millions may have to be fetched and checked. Clients get int32. */
    public static final DType DTYPE = DType.UINT8;

    /** Among downloaded statuses, it stands for {@link #SPAN} that are fine. The rest of those bytes have not been written. */
    public static final int FINE_SPAN = 127;

    public static final int SPAN = 32 << 10;

    private static final int MAX_LISTED_ITEMS = 100;
    private static final MemorySegment ALL_FINE = MemorySegment.ofArray(new byte[256 << 10]);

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

    /** Throws the problem that names the failed items among these statuses, if there are any. */
    public static void requireNoFailure(MemorySegment statuses, String input) {
        List<Long> failed = new ArrayList<>();
        for (long start = 0; start < statuses.byteSize() && failed.size() < MAX_LISTED_ITEMS; ) {
            long count = Math.min(ALL_FINE.byteSize(), statuses.byteSize() - start);
            long fine = MemorySegment.mismatch(statuses, start, start + count, ALL_FINE, 0, count);
            if (fine < 0) {
                start += count;
            } else if (statuses.get(JAVA_BYTE, start + fine) == FINE_SPAN) {
                start += fine + SPAN;
            } else {
                failed.add(start + fine);
                start += fine + 1;
            }
        }
        if (failed.isEmpty()) {
            return;
        }
        int number = statuses.get(JAVA_BYTE, failed.getFirst());
        ItemStatus first = Stream.of(values())
                .filter(status -> status.number == number)
                .findAny()
                .orElseThrow();
        String detail = "The matrix in '" + input + "' at flat batch index " + failed.getFirst() + " " + first.phrase
                + ". Mend it, or pass on_error=nan to get the other items and a status for each.";
        throw new Problem(first.code, detail, failed);
    }
}
