package io.warpline.app;

import io.warpline.access.TenantName;
import io.warpline.device.StartupException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Refusals to start, in the settings' own names. */
final class Checks {
    private Checks() {}

    static long positive(String setting, long value) {
        if (value < 1) {
            throw new StartupException("WARPLINE_" + setting + " must be 1 or more.");
        }
        return value;
    }

    static String tenant(String setting, String name) {
        if (!name.strip().matches(TenantName.PATTERN)) {
            throw new StartupException("WARPLINE_" + setting + " must have " + TenantName.RULE + ".");
        }
        return name.strip();
    }

    static StartupException unusable(String setting, Path folder, IOException cause) {
        return new StartupException(
                "The folder " + folder.toAbsolutePath() + " (" + setting + ") cannot be used. " + causeOf(cause));
    }

    /** For a file that is missing or refused, only the exception's class gives the cause. */
    static String causeOf(IOException failure) {
        return failure instanceof FileSystemException ? failure.toString() : String.valueOf(failure.getMessage());
    }
}
