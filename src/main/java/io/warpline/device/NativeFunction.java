package io.warpline.device;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.warpline.tensor.DType;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** A C function, called through {@code java.lang.foreign}. */
public final class NativeFunction {
    private static final Map<DType, String> LETTERS =
            Map.of(DType.FLOAT32, "s", DType.FLOAT64, "d", DType.COMPLEX64, "c", DType.COMPLEX128, "z");

    private final String name;
    private final MethodHandle handle;

    /**
     * Binds a function whose prototype is spelt with a letter for each type: {@code i} for an int or enum, {@code l} for
     * a long, a size or an address, {@code p} for a {@link MemorySegment}, and {@code v} for no result. The result
     * comes first: {@code "i:lp"}.
     */
    public NativeFunction(SymbolLookup library, String name, String prototype) {
        MemoryLayout[] parameters =
                prototype.chars().skip(2).mapToObj(NativeFunction::layout).toArray(MemoryLayout[]::new);
        FunctionDescriptor descriptor = prototype.charAt(0) == 'v'
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layout(prototype.charAt(0)), parameters);
        this.name = name;
        this.handle = Linker.nativeLinker()
                .downcallHandle(library.findOrThrow(name), descriptor)
                .asSpreader(Object[].class, parameters.length)
                .asType(MethodType.methodType(long.class, Object[].class));
    }

    /** Binds a BLAS or LAPACK routine for each of the four dtypes. */
    public static Function<DType, NativeFunction> forEachDtype(Function<DType, NativeFunction> bind) {
        Map<DType, NativeFunction> functions = new EnumMap<>(DType.class);
        LETTERS.keySet().forEach(dtype -> functions.put(dtype, bind.apply(dtype)));
        return dtype -> requireNonNull(functions.get(dtype));
    }

    /**
     * A real routine's name for a dtype, whose letter replaces the question mark. In a complex one, unitary takes the place of
     * orthogonal, and Hermitian that of symmetric.
     */
    public static String nameFor(DType dtype, String pattern, boolean upperCase) {
        String letter = requireNonNull(LETTERS.get(dtype));
        String name = dtype.isComplex() ? pattern.replace("?or", "?un").replace("?sy", "?he") : pattern;
        return name.replace("?", upperCase ? letter.toUpperCase(Locale.ROOT) : letter);
    }

    /** The text that a function returned a pointer to. */
    public static String textAt(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    public String name() {
        return name;
    }

    /** Returns the function's result, or 0 if it has none. */
    public long call(Object... arguments) {
        try {
            return (long) handle.invokeExact(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("Cannot call " + name, e);
        }
    }

    private static MemoryLayout layout(int letter) {
        return switch (letter) {
            case 'i' -> JAVA_INT;
            case 'l' -> JAVA_LONG;
            case 'p' -> ValueLayout.ADDRESS;
            default -> throw new IllegalArgumentException("No C type is spelt " + (char) letter);
        };
    }
}
