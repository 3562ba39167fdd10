package io.warpline.cpu.linalg;

import io.warpline.device.NativeFunction;
import io.warpline.device.StartupException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas;

/** The OpenBLAS library. JavaCPP only unpacks and loads it. */
public final class OpenBlas {
    private final String version;
    private final Blas blas;
    private final Lapack lapack;

    private OpenBlas(SymbolLookup library) {
        this.version = NativeFunction.textAt(new NativeFunction(library, "openblas_get_config", "l:").call());
        this.blas = new Blas(library);
        this.lapack = new Lapack(library);
    }

    /** Throws a {@link StartupException} if it cannot. */
    public static OpenBlas load() {
        try {
            return new OpenBlas(SymbolLookup.libraryLookup(Loader.load(openblas.class), Arena.global()));
        } catch (LinkageError e) {
            throw new StartupException("OpenBLAS cannot be loaded. Build on the platform that runs the service, and"
                    + " check that the home or temporary folder is writable. The cause: " + e);
        }
    }

    public String version() {
        return version;
    }

    Blas blas() {
        return blas;
    }

    Lapack lapack() {
        return lapack;
    }
}
