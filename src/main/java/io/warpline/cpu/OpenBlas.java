package io.warpline.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.device.Frame;
import io.warpline.device.NativeFunction;
import io.warpline.device.StartupException;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.work.Tile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.Function;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas;

/** OpenBLAS, and its product of matrices. JavaCPP only unpacks and loads the library. */
final class OpenBlas {

    private static final MemorySegment NO_TRANSPOSE_TEXT = Arena.global().allocateFrom("N");
    private static final MemorySegment ZERO = Arena.global().allocateFrom(JAVA_DOUBLE, 0, 0);

    private final String version;
    private final Function<DType, NativeFunction> gemm;
    private final Lapack lapack;

    private OpenBlas(SymbolLookup library) {
        this.version = NativeFunction.textAt(new NativeFunction(library, "openblas_get_config", "l:").call());
        // Fortran's gemm, as it takes its scalars by address in every dtype, which CBLAS does not.
        this.gemm = NativeFunction.forEachDtype(dtype ->
                new NativeFunction(library, NativeFunction.nameFor(dtype, "?gemm_", false), "v:pppppplplpplp"));
        this.lapack = new Lapack(library);
    }

    static OpenBlas load() {
        try {
            return new OpenBlas(SymbolLookup.libraryLookup(Loader.load(openblas.class), Arena.global()));
        } catch (LinkageError e) {
            throw new StartupException("OpenBLAS cannot be loaded. Build on the platform that runs the service, and"
                    + " check that the home or temporary folder is writable. The cause: " + e);
        }
    }

    String version() {
        return version;
    }

    Lapack lapack() {
        return lapack;
    }

    /** BLAS reads row-major matrices as their transposes, so it is asked for b' a', which is (a b)'. */
    void multiply(Primitive.Gemm step, Frame frame, Tile tile) {
        DType dtype = step.a().dtype();
        LoopNest walk = step.walk();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment rows = arena.allocateFrom(JAVA_INT, tile.rows());
            MemorySegment depth = arena.allocateFrom(JAVA_INT, step.depth());
            MemorySegment columns = arena.allocateFrom(JAVA_INT, tile.columns());
            MemorySegment width = arena.allocateFrom(JAVA_INT, step.columns());
            MemorySegment one = arena.allocate(JAVA_DOUBLE, 2);
            Elements.put(one, dtype, 0, 1, 0);
            for (long item = tile.firstMatrix(); item < tile.firstMatrix() + tile.matrices(); item++) {
                gemm.apply(dtype)
                        .call(
                                NO_TRANSPOSE_TEXT,
                                NO_TRANSPOSE_TEXT,
                                columns,
                                rows,
                                depth,
                                one,
                                frame.address(step.b().value(), walk.offset(1, item) + tile.offsetIn(step, 1)),
                                width,
                                frame.address(step.a().value(), walk.offset(0, item) + tile.offsetIn(step, 0)),
                                depth,
                                ZERO,
                                frame.address(step.product().value(), walk.offset(2, item) + tile.offsetIn(step, 2)),
                                width);
            }
        }
    }
}
