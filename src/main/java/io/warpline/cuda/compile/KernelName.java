package io.warpline.cuda.compile;

import io.warpline.tensor.DType;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One instance of a kernel template.
 *
 * @param file its source, in {@code kernels/}
 * @param expression as C++ names it: {@code solve<float32, 32>}
 * @param definitions generated C++ that follows the source, and defines types that the expression names
 */
public record KernelName(String file, String expression, String definitions) {
    /** The template's arguments are dtypes, integers and the names of types. */
    public static KernelName of(String file, String function, Object... arguments) {
        return new KernelName(file, instance(function, arguments), "");
    }

    public KernelName with(String code) {
        return new KernelName(file, expression, code);
    }

    public static String instance(String template, Object... arguments) {
        return arguments.length == 0
                ? template
                : Stream.of(arguments).map(KernelName::spell).collect(Collectors.joining(", ", template + "<", ">"));
    }

    public static String spell(Object argument) {
        if (argument instanceof DType dtype) {
            return dtype == DType.BOOL ? "boolean" : dtype.label();
        }
        return argument.toString();
    }
}
