package io.warpline.problem;

import java.nio.file.FileSystemException;
import java.util.Objects;

/** The problem of a data folder that takes no more. The client is told the cause, but no path. */
public final class Unwritable {
    private Unwritable() {}

    public static Problem dataFolder(Exception cause) {
        String reason = cause instanceof FileSystemException named ? named.getReason() : cause.getMessage();
        return dataFolder(Objects.requireNonNullElse(reason, "access is refused"));
    }

    public static Problem dataFolder(String reason) {
        return Problem.of(
                Code.INSUFFICIENT_STORAGE,
                "Nothing was changed, because the data folder (WARPLINE_DATA_DIR) cannot be written: %s. If its disk is full, delete tensors or jobs, or make room.",
                reason);
    }
}
