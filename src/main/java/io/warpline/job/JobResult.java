package io.warpline.job;

import io.warpline.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The outputs of a job, which live as long as its memory, and the names they go by. */
public record JobResult(String id, String deviceId, List<String> names, List<Tensor> outputs) {
    /** Node.js refuses an answer with 16 KiB of headers, and Python one with a line of 64. */
    private static final int MAX_HEADER_LENGTH = 12 << 10;

    /** As many as fit that length if each has the longest name that an output can be given. */
    private static final int ALWAYS_LISTED = 180;

    /** The names with commas between them, or null if they are too many for a header. */
    public @Nullable String namesHeader() {
        String header = String.join(",", names);
        return names.size() <= ALWAYS_LISTED || header.length() <= MAX_HEADER_LENGTH ? header : null;
    }
}
