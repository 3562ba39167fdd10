package io.warpline.cpu.linalg;

import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.device.NativeFunction;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.work.Tile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.util.function.Function;

/** Products by OpenBLAS. They go through Fortran's routines, which take their scalars by address in every dtype, as CBLAS's do not. */
final class Blas {
    private static final long AS_IT_IS = Arena.global().allocateFrom("N").address();
    private static final long TRANSPOSED = Arena.global().allocateFrom("T").address();

    /** A matrix as BLAS sees it, which reads a row-major one as its transpose. */
    private record Operand(View view, int number, boolean isRowMajor, int pitch) {
        static Operand of(View view, int number) {
            long rows = view.length(-2);
            long columns = view.length(-1);
            long down = view.axis(-2).stride();
            long across = view.axis(-1).stride();
            boolean isRowMajor = (columns == 1 || across == 1) && (rows == 1 || down >= columns);
            if (!isRowMajor && !((rows == 1 || down == 1) && (columns == 1 || across >= rows))) {
                throw new IllegalArgumentException("BLAS cannot read the matrices of " + view);
            }
            long pitch = isRowMajor ? (rows == 1 ? columns : down) : (columns == 1 ? rows : across);
            return new Operand(view, number, isRowMajor, Math.toIntExact(pitch));
        }

        long transposition() {
            return isRowMajor ? AS_IT_IS : TRANSPOSED;
        }
    }

    /** Which argument takes an operand's address, which is {@code base} plus its offset in the batch. */
    private record Place(int argument, int operand, long base, int elementBytes) {}

    /** One call for each matrix of a tile. */
    private static final class Calls {
        private final NativeFunction function;
        private final Object[] arguments;
        private final LoopNest nest;
        private final Place[] places;

        Calls(NativeFunction function, Object[] arguments, LoopNest nest, Place... places) {
            this.function = function;
            this.arguments = arguments;
            this.nest = nest;
            this.places = places;
        }

        void make(Tile tile) {
            for (long item = tile.firstMatrix(); item < tile.firstMatrix() + tile.matrices(); item++) {
                for (Place place : places) {
                    arguments[place.argument()] =
                            place.base() + nest.offset(place.operand(), item) * place.elementBytes();
                }
                function.call(arguments);
            }
        }
    }

    private final Function<DType, NativeFunction> gemm;
    private final Function<DType, NativeFunction> gemv;

    Blas(SymbolLookup library) {
        this.gemm = bind(library, "?gemm_", 13);
        this.gemv = bind(library, "?gemv_", 11);
    }

    /** {@code nest} is the primitive's. */
    void multiply(Primitive.Gemm primitive, LoopNest nest, Frame frame, Tile tile) {
        try (Arena arena = Arena.ofConfined()) {
            Setup call = new Setup(primitive, nest, frame, tile, arena);
            if (primitive.columns() == 1 || primitive.rows() == 1) {
                call.byVector();
            } else {
                call.byMatrix();
            }
        }
    }

    private static Function<DType, NativeFunction> bind(SymbolLookup library, String name, int parameters) {
        return NativeFunction.forEachDtype(dtype ->
                new NativeFunction(library, NativeFunction.nameFor(dtype, name, false), "v:" + "l".repeat(parameters)));
    }

    private final class Setup {
        private static final int SCALAR_BYTES = 16;
        private static final int MAX_SCALARS = 8;

        private final Primitive.Gemm primitive;
        private final LoopNest nest;
        private final Frame frame;
        private final Tile tile;
        private final DType dtype;
        private final Operand a;
        private final Operand b;
        private final Operand product;
        private final MemorySegment scalars;
        private long usedBytes;

        Setup(Primitive.Gemm primitive, LoopNest nest, Frame frame, Tile tile, Arena arena) {
            this.primitive = primitive;
            this.nest = nest;
            this.frame = frame;
            this.tile = tile;
            this.dtype = primitive.a().dtype();
            this.a = Operand.of(primitive.a(), 0);
            this.b = Operand.of(primitive.b(), 1);
            this.product = Operand.of(primitive.product(), 2);
            this.scalars = arena.allocate((long) MAX_SCALARS * SCALAR_BYTES, SCALAR_BYTES);
        }

        /** BLAS is asked for b' a', which is (a b)'. */
        void byMatrix() {
            Object[] arguments = {
                b.transposition(),
                a.transposition(),
                integer(tile.columns()),
                integer(tile.rows()),
                integer(primitive.depth()),
                number(1),
                0L,
                integer(b.pitch()),
                0L,
                integer(a.pitch()),
                number(0),
                0L,
                integer(product.pitch())
            };
            new Calls(gemm.apply(dtype), arguments, nest, placeOf(b, 6), placeOf(a, 8), placeOf(product, 11))
                    .make(tile);
        }

        /** The product is cleared here and then added to, so that no NaN that its memory held is multiplied by zero. */
        void byVector() {
            boolean isColumn = primitive.columns() == 1;
            Operand matrix = isColumn ? a : b;
            Operand vector = isColumn ? b : a;
            int length = isColumn ? tile.rows() : tile.columns();
            boolean isAlongDepth = matrix.isRowMajor() == isColumn;
            long one = number(1);
            Object[] arguments = {
                isAlongDepth ? TRANSPOSED : AS_IT_IS,
                integer(isAlongDepth ? primitive.depth() : length),
                integer(isAlongDepth ? length : primitive.depth()),
                one,
                0L,
                integer(matrix.pitch()),
                0L,
                integer(vector.isRowMajor() == isColumn ? vector.pitch() : 1),
                one,
                0L,
                integer(1)
            };
            Segments.of(frame, primitive.product().buffer())
                    .asSlice(
                            (nest.offset(2, tile.firstMatrix()) + tile.offsetIn(primitive, 2)) * dtype.sizeBytes(),
                            tile.matrices() * length * dtype.sizeBytes())
                    .fill((byte) 0);
            new Calls(gemv.apply(dtype), arguments, nest, placeOf(matrix, 4), placeOf(vector, 6), placeOf(product, 9))
                    .make(tile);
        }

        private Place placeOf(Operand operand, int argument) {
            long base = frame.address(operand.view().buffer(), tile.offsetIn(primitive, operand.number()));
            return new Place(argument, operand.number(), base, dtype.sizeBytes());
        }

        private long integer(int value) {
            MemorySegment slot = nextScalar();
            slot.set(ValueLayout.JAVA_INT, 0, value);
            return slot.address();
        }

        private long number(double value) {
            MemorySegment slot = nextScalar();
            Elements.put(slot, dtype, 0, value, 0);
            return slot.address();
        }

        private MemorySegment nextScalar() {
            usedBytes += SCALAR_BYTES;
            return scalars.asSlice(usedBytes - SCALAR_BYTES, SCALAR_BYTES);
        }
    }
}
