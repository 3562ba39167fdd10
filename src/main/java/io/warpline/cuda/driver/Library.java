package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.NativeFunction;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One of NVIDIA's libraries. Each of its functions returns a status, of which 0 is success. */
public abstract class Library {
    /** A function returned a status other than success or lack of memory. */
    public static final class Refusal extends IllegalStateException {
        private static final long serialVersionUID = 1;

        public Refusal(String message) {
            super(message);
        }
    }

    private final SymbolLookup symbols;
    private final int outOfMemoryStatus;

    public Library(SymbolLookup symbols, int outOfMemoryStatus) {
        this.symbols = symbols;
        this.outOfMemoryStatus = outOfMemoryStatus;
    }

    protected final NativeFunction bind(String name, String parameters) {
        return new NativeFunction(symbols, name, "i:" + parameters);
    }

    /** Binds the four routines whose names have S, D, C or Z in place of the question mark. */
    protected final Function<DType, NativeFunction> bindEach(String name, String parameters) {
        return NativeFunction.forEachDtype(dtype -> bind(NativeFunction.nameFor(dtype, name, true), parameters));
    }

    /** For a function that older releases lack. Without it, only the jobs that need it fail. */
    protected final Supplier<NativeFunction> bindIfPresent(String name, String parameters) {
        Optional<NativeFunction> function = symbols.find(name).map(_ -> bind(name, parameters));
        return () -> function.orElseThrow(() -> Problem.of(
                Code.INTERNAL, "This job needs %s, which the service's CUDA libraries lack. Upgrade them.", name));
    }

    /** Its {@code cudaDataType}. */
    protected static int dataType(DType dtype) {
        return switch (dtype) {
            case FLOAT32 -> 0;
            case FLOAT64 -> 1;
            case FLOAT16 -> 2;
            case COMPLEX64 -> 4;
            case COMPLEX128 -> 5;
            default -> throw new IllegalArgumentException("The libraries do not take " + dtype);
        };
    }

    protected final void call(NativeFunction function, Object... arguments) {
        long status = function.call(arguments);
        if (status == outOfMemoryStatus) {
            throw Driver.outOfMemory(function.name());
        }
        if (status != 0) {
            throw new Refusal(function.name() + " returned status " + status);
        }
    }

    /** Calls a function whose last parameter receives an integer or a handle, of 32 or 64 bits, and returns that. */
    protected final long query(NativeFunction function, Object... leading) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            Object[] arguments = Arrays.copyOf(leading, leading.length + 1);
            arguments[leading.length] = result;
            call(function, arguments);
            return result.get(JAVA_LONG, 0);
        }
    }

    /** Major, minor and patch, from the library's {@code GetProperty} function. */
    protected final String versionFrom(String getProperty) {
        NativeFunction function = bind(getProperty, "ip");
        return IntStream.range(0, 3)
                .mapToObj(part -> Long.toString(query(function, part)))
                .collect(Collectors.joining("."));
    }
}
