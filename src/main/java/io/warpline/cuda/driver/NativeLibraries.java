package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.device.NativeFunction;
import io.warpline.device.StartupException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import jcuda.driver.JCudaDriver;
import org.apache.commons.io.FileUtils;
import org.jboss.logging.Logger;

/** Finds and loads the driver and NVIDIA's other shared libraries. */
public final class NativeLibraries {
    public static final String DRIVER = "libcuda.so.1";

    private static final String TEMPORARY_FOLDER = "java.io.tmpdir";

    private NativeLibraries() {}

    /** Loads the driver and returns its version, or throws a {@link StartupException} that says what is wrong. */
    public static int loadDriver() {
        int version = Diagnosis.requireDriver(
                open(DRIVER).map(NativeLibraries::report).orElse(null), inContainer());
        loadJCuda();
        return version;
    }

    /** Looks where the system's loader does, then in the CUDA toolkit's folder. */
    public static Optional<SymbolLookup> open(String library) {
        String toolkit = Objects.requireNonNullElse(System.getenv("CUDA_HOME"), "/usr/local/cuda");
        for (String candidate : List.of(library, toolkit + "/lib64/" + library, toolkit + "/lib/" + library)) {
            try {
                return Optional.of(SymbolLookup.libraryLookup(candidate, Arena.global()));
            } catch (IllegalArgumentException notThere) {
                Logger.getLogger(NativeLibraries.class).debugf("Cannot load %s", candidate);
            }
        }
        return Optional.empty();
    }

    private static Diagnosis.DriverReport report(SymbolLookup driver) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment version = arena.allocate(JAVA_INT);
            new NativeFunction(driver, "cuDriverGetVersion", "i:p").call(version);
            int initResult = (int) new NativeFunction(driver, "cuInit", "i:i").call(0);
            return new Diagnosis.DriverReport(version.get(JAVA_INT, 0), initResult);
        }
    }

    private static boolean inContainer() {
        return Files.exists(Path.of("/.dockerenv"))
                || Files.exists(Path.of("/run/.containerenv"))
                || System.getenv("KUBERNETES_SERVICE_HOST") != null;
    }

    /**
     * JCuda unpacks its native library to a fixed name in the temporary folder and trusts whatever is there, so a copy
     * that another process is still writing would crash this one. It gets a folder of its own while it loads.
     */
    private static synchronized void loadJCuda() {
        String shared = System.getProperty(TEMPORARY_FOLDER);
        Path own = null;
        try {
            own = Files.createTempDirectory("warpline-jcuda");
            System.setProperty(TEMPORARY_FOLDER, own.toString());
            JCudaDriver.setExceptionsEnabled(false);
        } catch (IOException | LinkageError e) {
            throw new StartupException("JCuda's native library cannot be loaded. It needs Linux on x86-64, and a"
                    + " temporary folder (" + shared + ") that is writable and not mounted noexec. The cause: " + e);
        } finally {
            System.setProperty(TEMPORARY_FOLDER, shared);
            if (own != null) {
                FileUtils.deleteQuietly(own.toFile());
            }
        }
    }
}
