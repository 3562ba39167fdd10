package io.warpline.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.device.Frame;
import io.warpline.device.NativeFunction;
import io.warpline.device.StartupException;
import io.warpline.ops.ItemStatus;
import io.warpline.ops.Primitive;
import io.warpline.ops.Walk;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.Function;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas;

/** The primitives that OpenBLAS runs, a matrix at a time. JavaCPP only unpacks and loads the library. */
final class OpenBlas {

    private static final int COLUMN_MAJOR = 102;
    private static final int NO_TRANSPOSE = 'N';
    private static final MemorySegment NO_TRANSPOSE_TEXT = Arena.global().allocateFrom("N");
    private static final MemorySegment ZERO = Arena.global().allocateFrom(JAVA_DOUBLE, 0, 0);

    private final String version;
    private final Function<DType, NativeFunction> gemm;
    private final Function<DType, NativeFunction> getrf;
    private final Function<DType, NativeFunction> getrs;

    private OpenBlas(SymbolLookup library) {
        this.version = NativeFunction.textAt(new NativeFunction(library, "openblas_get_config", "l:").call());
        // Fortran's gemm, as it takes its scalars by address in every dtype, which CBLAS does not.
        this.gemm = NativeFunction.forEachDtype(library, letter -> letter + "gemm_", "v:pppppplplpplp");
        this.getrf = NativeFunction.forEachDtype(library, letter -> "LAPACKE_" + letter + "getrf_work", "i:iiilil");
        this.getrs = NativeFunction.forEachDtype(library, letter -> "LAPACKE_" + letter + "getrs_work", "i:iiiililli");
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

    /** BLAS reads row-major matrices as their transposes, so it is asked for b' a', which is (a b)'. */
    void multiply(Primitive.Gemm step, Frame frame) {
        DType dtype = step.a().dtype();
        Walk walk = step.walk();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment rows = arena.allocateFrom(JAVA_INT, step.rows());
            MemorySegment depth = arena.allocateFrom(JAVA_INT, step.depth());
            MemorySegment columns = arena.allocateFrom(JAVA_INT, step.columns());
            MemorySegment one = arena.allocate(JAVA_DOUBLE, 2);
            Elements.put(one, dtype, 0, 1, 0);
            for (long item = 0; item < walk.count(frame.jobs()); item++) {
                gemm.apply(dtype)
                        .call(
                                NO_TRANSPOSE_TEXT,
                                NO_TRANSPOSE_TEXT,
                                columns,
                                rows,
                                depth,
                                one,
                                frame.address(step.b().value(), walk.offset(1, item)),
                                columns,
                                frame.address(step.a().value(), walk.offset(0, item)),
                                depth,
                                ZERO,
                                frame.address(step.product().value(), walk.offset(2, item)),
                                columns);
            }
        }
    }

    void factorise(Primitive.LuFactor step, Frame frame) {
        DType dtype = step.matrices().dtype();
        int order = step.order();
        MemorySegment matrices = CpuDevice.segment(frame, step.matrices());
        MemorySegment statuses = CpuDevice.segment(frame, step.status());
        for (long item = 0; item < frame.elementCount(step.status()); item++) {
            long first = item * step.matrixElements();
            int status = ItemStatus.NON_FINITE.number();
            if (allFinite(matrices, dtype, first, first + step.matrixElements())) {
                long info = getrf.apply(dtype)
                        .call(
                                COLUMN_MAJOR,
                                order,
                                order,
                                frame.address(step.matrices(), first),
                                order,
                                frame.address(step.pivots(), item * order));
                status = info == 0 ? ItemStatus.OK : ItemStatus.SINGULAR.number();
            }
            statuses.setAtIndex(JAVA_INT, item, status);
        }
    }

    void substitute(Primitive.LuSolve step, Frame frame) {
        Primitive.LuFactor factors = step.factors();
        DType dtype = step.sides().dtype();
        int order = factors.order();
        MemorySegment sides = CpuDevice.segment(frame, step.sides());
        MemorySegment statuses = CpuDevice.segment(frame, factors.status());
        for (long item = 0; item < frame.elementCount(factors.status()); item++) {
            long first = item * step.sideElements();
            if (statuses.getAtIndex(JAVA_INT, item) == ItemStatus.OK) {
                getrs.apply(dtype)
                        .call(
                                COLUMN_MAJOR,
                                NO_TRANSPOSE,
                                order,
                                step.columns(),
                                frame.address(factors.matrices(), item * factors.matrixElements()),
                                order,
                                frame.address(factors.pivots(), item * order),
                                frame.address(step.sides(), first),
                                order);
            } else {
                for (long index = first; index < first + step.sideElements(); index++) {
                    Elements.put(sides, dtype, index, Double.NaN, Double.NaN);
                }
            }
        }
    }

    private static boolean allFinite(MemorySegment data, DType dtype, long start, long end) {
        for (long index = start; index < end; index++) {
            if (!Double.isFinite(Elements.real(data, dtype, index))
                    || !Double.isFinite(Elements.imaginary(data, dtype, index))) {
                return false;
            }
        }
        return true;
    }
}
