package io.warpline.app;

import io.warpline.device.StartupException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Refusals to start because a file or a folder cannot be used. */
final class FileFailures {
    private FileFailures() {}

    static StartupException unusable(String setting, Path folder, IOException cause) {
        return new StartupException(
                "The folder " + folder.toAbsolutePath() + " (" + setting + ") cannot be used. " + causeOf(cause));
    }

    /** For a file that is missing or refused, only the exception's class gives the cause. */
    static String causeOf(IOException failure) {
        return failure instanceof FileSystemException ? failure.toString() : String.valueOf(failure.getMessage());
    }
}
