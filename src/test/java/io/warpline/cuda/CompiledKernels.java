package io.warpline.cuda;

import io.warpline.cuda.compile.KernelSources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.codec.digest.DigestUtils;

/** Remembers which compilations have succeeded, as empty files that are named by a hash of all that went into them. */
record CompiledKernels(Path folder) {
    /**
     * Runs the compilation, which throws if it fails, unless the same one has succeeded before.
     *
     * @param recipe the compiler's version, its options and the instances that it is to make of {@code file}
     */
    void compileOnce(String file, String recipe, Runnable compilation) {
        Path success = folder.resolve(
                DigestUtils.sha256Hex(recipe + KernelSources.of(file).digest()));
        if (Files.exists(success)) {
            return;
        }
        compilation.run();
        try {
            Files.createDirectories(folder);
            Files.write(success, new byte[0]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
