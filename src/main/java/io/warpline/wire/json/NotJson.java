package io.warpline.wire.json;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells bytes that were never meant as JSON from JSON with a mistake in it. It only words a refusal, and decides none. */
final class NotJson {
    private static final int SAMPLE_BYTES = 256;

    /** UTF-16 and UTF-32 have zero bytes between the letters, and any encoding may begin with a mark. */
    private static final Pattern JSON_START = Pattern.compile("[\\x00\\s\\xEF\\xBB\\xBF\\xFE\\xFF]*+[\\[{]");

    private static final Pattern CONTROL = Pattern.compile("[\\x01-\\x08\\x0E-\\x1F]");

    private record Kind(Pattern start, String description) {
        Kind(String start, String description) {
            this(Pattern.compile(start), description);
        }
    }

    private static final List<Kind> KINDS = List.of(
            new Kind("\\x93NUMPY", "a .npy file"),
            new Kind("PK\\x03\\x04", "a .npz or zip archive"),
            new Kind("\\x1F\\x8B", "compressed with gzip, which needs the header Content-Encoding: gzip"),
            new Kind("\\x89HDF", "an HDF5 file"),
            new Kind("MATLAB ", "a MATLAB file"),
            new Kind("PAR1", "a Parquet file"),
            new Kind("RIFF", "a WAV or other RIFF file"),
            new Kind("\\x80[\\x04\\x05]\\x95", "a Python pickle"),
            new Kind("\\[object ", "a JavaScript object that did not pass through JSON.stringify"),
            new Kind("\"[\\[{]", "a string with JSON in it, so it was encoded twice or has a shell's quotes"),
            new Kind("'[\\[{]", "wrapped in single quotes, which Windows' cmd does not remove"),
            new Kind("--.*\\r\\nContent-", "a form, which needs the content type multipart/form-data"),
            new Kind("[\\w.%-]+=[^=]", "URL-encoded fields, as from Python's data= in place of json="));

    private NotJson() {}

    /** What the bytes are, to follow "it is". Empty if they begin as a JSON object or array does, or are blank. */
    static Optional<String> describe(MemorySegment bytes) {
        byte[] sample =
                bytes.asSlice(0, Math.min(bytes.byteSize(), SAMPLE_BYTES)).toArray(JAVA_BYTE);
        String start = new String(sample, ISO_8859_1);
        return KINDS.stream()
                .filter(kind -> kind.start.matcher(start).lookingAt())
                .map(Kind::description)
                .findFirst()
                .or(() -> describeUnknown(start, new String(sample, UTF_8)));
    }

    /** {@code start} has a char for each byte, and {@code text} is the same bytes as UTF-8. */
    private static Optional<String> describeUnknown(String start, String text) {
        boolean hasControl = CONTROL.matcher(start).find();
        if (!hasControl && (start.isBlank() || JSON_START.matcher(start).lookingAt())) {
            return Optional.empty();
        }
        if (hasControl || start.indexOf(0) >= 0 || text.startsWith("\uFFFD")) {
            return Optional.of("binary data of no known format, such as raw samples");
        }
        return Optional.of("other text, such as CSV, and begins with "
                + Problem.quote(text.strip().lines().findFirst().orElse("")));
    }
}
