package io.warpline.cpu.function;

import static java.util.stream.Collectors.toUnmodifiableMap;

import io.warpline.plan.Operator;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.numbers.complex.Complex;

/**
 * Finds a function by its name and its parameters' types.
 *
 * <p>An operator's function has the operator's name in camel case, as {@code floorDivide} has that of {@code FLOOR_DIVIDE}. It takes
 * each bool or integer as a {@code long}, each real number as a {@code double} and each complex one as a {@link Complex}, and its
 * result is rounded to the term's dtype. These variants are optional, and are preferred where they exist:
 *
 * <ul>
 *   <li>for float32 and float16, one that takes {@code float};
 *   <li>for complex64, one whose name ends in {@code Single};
 *   <li>for uint64, one whose name ends in {@code Unsigned}.
 * </ul>
 */
public final class Functions {
    private record Signature(String name, List<Class<?>> parameters) {}

    private static final Map<Signature, Method> ALL = Stream.of(
                    IntegerFunctions.class,
                    RealFunctions.class,
                    Transcendentals.class,
                    ErrorFunctions.class,
                    RandomFunctions.class,
                    ComplexFunctions.class,
                    Conversions.class,
                    Encodings.class)
            .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
            .filter(method -> Modifier.isPublic(method.getModifiers()))
            .collect(toUnmodifiableMap(
                    method -> new Signature(method.getName(), List.of(method.getParameterTypes())), method -> method));

    private Functions() {}

    /** Empty if the operator takes no such numbers. */
    public static Optional<Method> of(Operator operator, List<DType> arguments) {
        String name = StringUtils.uncapitalize(Names.camel(operator));
        String suffix =
                arguments.contains(DType.COMPLEX64) ? "Single" : arguments.contains(DType.UINT64) ? "Unsigned" : "";
        return find(name + suffix, arguments.stream().map(Functions::typeOf).toList())
                .or(() -> find(
                        name,
                        arguments.stream()
                                .map(Functions::typeOf)
                                .<Class<?>>map(type -> type == float.class ? double.class : type)
                                .toList()));
    }

    /** One of {@link Conversions} or {@link Encodings}. */
    public static Method named(String name, List<Class<?>> parameters) {
        return find(name, parameters)
                .orElseThrow(() -> new IllegalArgumentException("No function " + name + " takes " + parameters));
    }

    /** The narrowest Java type in which numbers of a dtype are computed. */
    public static Class<?> typeOf(DType dtype) {
        return switch (dtype.kind()) {
            case BOOL, SIGNED, UNSIGNED -> long.class;
            case FLOAT -> dtype == DType.FLOAT64 ? double.class : float.class;
            case COMPLEX -> Complex.class;
        };
    }

    private static Optional<Method> find(String name, List<? extends Class<?>> parameters) {
        return Optional.ofNullable(ALL.get(new Signature(name, List.copyOf(parameters))));
    }
}
