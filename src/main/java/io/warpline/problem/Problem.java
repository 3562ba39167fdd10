package io.warpline.problem;

import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An expected reason for a job to have no result. It is an answer, not a bug, so it has no stack trace. */
public final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_QUOTED_LENGTH = 80;

    private final Code code;
    private final String detail;
    private final transient List<Long> items;
    private final @Nullable String step;
    private final @Nullable String missing;

    /**
     * Makes a problem about some items of a batch.
     *
     * @param detail names the cause and says what to change
     * @param items flat batch indices
     */
    public Problem(Code code, String detail, List<Long> items) {
        this(code, detail, items, null);
    }

    public Problem(Code code, String detail, List<Long> items, @Nullable String step) {
        this(code, detail, items, step, null);
    }

    private Problem(Code code, String detail, List<Long> items, @Nullable String step, @Nullable String missing) {
        super(detail, null, false, false);
        this.code = code;
        this.detail = detail;
        this.items = List.copyOf(items);
        this.step = step;
        this.missing = missing;
    }

    @FormatMethod
    public static Problem of(Code code, String format, Object... arguments) {
        return new Problem(code, String.format(Locale.ROOT, format, arguments), List.of());
    }

    @FormatMethod
    public static Problem invalid(String format, Object... arguments) {
        return of(Code.INVALID_ARGUMENT, format, arguments);
    }

    @FormatMethod
    public static Problem malformed(String format, Object... arguments) {
        return of(Code.MALFORMED, format, arguments);
    }

    @FormatMethod
    public static Problem tooLarge(String format, Object... arguments) {
        return of(Code.TOO_LARGE, format, arguments);
    }

    /** A client's text, fit to repeat in a detail: quoted, short and on one line. */
    public static String quote(String text) {
        String shown = text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text;
        return "'" + shown.replaceAll("[\\p{Cntrl}\\p{Cs}]", "?") + "'";
    }

    public Code code() {
        return code;
    }

    public String detail() {
        return detail;
    }

    public List<Long> items() {
        return items;
    }

    /** The pipeline's step that it is about. */
    public @Nullable String step() {
        return step;
    }

    /** This problem as one of a step, unless there is none or it names one already. */
    public Problem inStep(@Nullable String id) {
        return id == null || step != null
                ? this
                : new Problem(code, "In step " + quote(id) + ": " + detail, items, id, missing);
    }

    /** This problem, with a sentence before its detail that says where it was found. */
    public Problem after(String sentence) {
        return new Problem(code, sentence + " " + detail, items, step, missing);
    }

    /** The stored tensor, prepared pipeline or region that was not found, which a client may be able to make again. */
    public @Nullable String missing() {
        return missing;
    }

    public Problem withMissing(String name) {
        return new Problem(code, detail, items, step, name);
    }
}
