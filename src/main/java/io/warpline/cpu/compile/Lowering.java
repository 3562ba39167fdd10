package io.warpline.cpu.compile;

import io.warpline.cpu.function.Functions;
import io.warpline.plan.Operator;
import io.warpline.plan.Term;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.numbers.complex.Complex;

/** Spells a formula's terms as calls of {@link Functions}, with every decoding, rounding and conversion a call of its own. */
final class Lowering {

    /** A number of a formula. It has one scalar, or two if it is complex. */
    record Typed(DType dtype, List<Integer> parts) {
        Typed(DType dtype, Integer... parts) {
            this(dtype, List.of(parts));
        }

        int real() {
            return parts.getFirst();
        }
    }

    private final List<Scalar> scalars = new ArrayList<>();
    private final Map<Scalar, Integer> places = new HashMap<>();
    private final Map<Integer, Typed> computed = new HashMap<>();
    private final List<Term> terms;
    private int group;

    Lowering(List<Term> terms) {
        this.terms = terms;
    }

    List<Scalar> scalars() {
        return scalars;
    }

    /** Adds all the terms, and returns the last. */
    Typed result() {
        for (int place = 0; place < terms.size(); place++) {
            if (!terms.get(place).arguments().isEmpty()) {
                group++;
                computed.put(place, term(place));
            }
        }
        return term(terms.size() - 1);
    }

    Typed numbers(DType dtype) {
        Class<?> type = Functions.typeOf(dtype.realPart());
        return new Typed(dtype, eachPart(dtype, part -> new Input.Numbers(type, part)));
    }

    List<Integer> encode(Typed x) {
        return isStoredAsComputed(x.dtype())
                ? x.parts()
                : List.of(call("encode" + x.dtype().sizeBytes(), x.parts()));
    }

    /** A uniform input has only one element, so a result that is one must be copied. */
    List<Integer> atEachPosition(List<Integer> results) {
        return results.stream()
                .map(result -> scalars.get(result) instanceof Scalar.Given given && given.isUniform()
                        ? call("copy", result)
                        : result)
                .toList();
    }

    Typed cast(Typed x, DType target) {
        if (x.dtype() == target) {
            return x;
        }
        return switch (target.kind()) {
            case BOOL ->
                new Typed(
                        target,
                        call("toBool", x.dtype().isInexact() ? widened(x).parts() : x.parts()));
            case SIGNED, UNSIGNED -> new Typed(target, toInteger(x, target));
            case FLOAT -> new Typed(target, toReal(x.real(), x.dtype().realPart(), target));
            case COMPLEX ->
                new Typed(
                        target,
                        toReal(x.real(), x.dtype().realPart(), target.realPart()),
                        x.dtype().isComplex()
                                ? toReal(x.parts().getLast(), x.dtype().realPart(), target.realPart())
                                : toReal(call("zero"), DType.FLOAT64, target.realPart()));
        };
    }

    /** A term that reads no other is spelt again for each reader, which saves a register. */
    private Typed term(int place) {
        Typed known = computed.get(place);
        if (known != null) {
            return known;
        }
        return switch (terms.get(place)) {
            case Term.Load(DType dtype, int operand) -> decode(dtype, words(dtype, operand));
            case Term.Position(int operand) -> new Typed(DType.INT64, input(new Input.Offsets(operand)));
            case Term.Constant(DType dtype, int constant) -> constant(constant, dtype);
            case Term.Argument(DType dtype, int operand, int constant) -> {
                DType stored = dtype.isInexact() ? DType.FLOAT64 : DType.INT64;
                yield cast(
                        new Typed(stored, input(new Input.Argument(Functions.typeOf(stored), operand, constant))),
                        dtype);
            }
            case Term.Lookup lookup -> lookUp(lookup);
            case Term.Apply apply -> cast(apply(apply), apply.dtype());
        };
    }

    private Typed constant(int constant, DType dtype) {
        return cast(new Typed(DType.FLOAT64, input(new Input.Constant(constant))), dtype);
    }

    private Typed lookUp(Term.Lookup lookup) {
        DType dtype = lookup.dtype();
        int memory = input(new Input.Memory(lookup.operand()));
        int place = call(
                "locate",
                input(new Input.Offsets(lookup.operand())),
                term(lookup.index()).real(),
                constant(lookup.constant(), DType.INT64).real(),
                constant(lookup.constant() + 1, DType.INT64).real());
        String fetch = "fetch"
                + (dtype.isInexact() && isStoredAsComputed(dtype) ? Names.camel(dtype.realPart()) : dtype.sizeBytes());
        List<Integer> places =
                dtype.isComplex() ? List.of(call("realPlace", place), call("imaginaryPlace", place)) : List.of(place);
        return decode(
                dtype, places.stream().map(each -> call(fetch, memory, each)).toList());
    }

    /** The result is not yet rounded to the term's dtype. */
    private Typed apply(Term.Apply apply) {
        List<Typed> arguments = apply.arguments().stream().map(this::term).toList();
        if (apply.operator() == Operator.CAST) {
            return arguments.getFirst();
        }
        List<DType> dtypes = arguments.stream().map(Typed::dtype).toList();
        Method function = Functions.of(apply.operator(), dtypes)
                .orElseThrow(() -> new IllegalArgumentException(apply.operator() + " takes no " + dtypes));
        Class<?>[] parameters = function.getParameterTypes();
        int result = call(
                function,
                IntStream.range(0, parameters.length)
                        .mapToObj(index -> passed(arguments.get(index), parameters[index]))
                        .toList());
        Class<?> type = function.getReturnType();
        if (type == Complex.class) {
            return new Typed(DType.COMPLEX128, call("realPart", result), call("imaginaryPart", result));
        }
        if (type == boolean.class) {
            return new Typed(DType.BOOL, call("toBool", result));
        }
        return new Typed(
                type == long.class ? DType.INT64 : type == float.class ? DType.FLOAT32 : DType.FLOAT64, result);
    }

    private int passed(Typed argument, Class<?> parameter) {
        if (parameter == Complex.class) {
            return call("toComplex", widened(argument).parts());
        }
        return (parameter == double.class ? widened(argument) : argument).real();
    }

    private Typed widened(Typed x) {
        return cast(x, x.dtype().isComplex() ? DType.COMPLEX128 : DType.FLOAT64);
    }

    /** The words of an operand's element, as they are stored. */
    private List<Integer> words(DType dtype, int operand) {
        Class<?> type = isStoredAsComputed(dtype)
                ? Functions.typeOf(dtype.realPart())
                : dtype.sizeBytes() == Byte.BYTES
                        ? byte.class
                        : dtype.sizeBytes() == Short.BYTES ? short.class : int.class;
        return eachPart(dtype, part -> new Input.Words(type, operand, part));
    }

    private List<Integer> eachPart(DType dtype, IntFunction<Input> inputs) {
        return IntStream.range(0, dtype.isComplex() ? 2 : 1)
                .mapToObj(part -> input(inputs.apply(part)))
                .toList();
    }

    private Typed decode(DType dtype, List<Integer> words) {
        return new Typed(
                dtype, isStoredAsComputed(dtype) ? words : List.of(call("decode" + Names.camel(dtype.kind()), words)));
    }

    private static boolean isStoredAsComputed(DType dtype) {
        return dtype.sizeBytes() >= Long.BYTES || dtype == DType.FLOAT32;
    }

    private int toInteger(Typed x, DType target) {
        int whole = x.dtype().isInexact()
                ? call(
                        target == DType.UINT64 ? "truncateUnsigned" : "truncate",
                        toReal(x.real(), x.dtype().realPart(), DType.FLOAT64))
                : x.real();
        return target.sizeBytes() == Long.BYTES || x.dtype() == DType.BOOL
                ? whole
                : call("to" + Names.camel(target), whole);
    }

    /** An integer goes to single precision directly, because rounding to nearest twice can miss the nearest. */
    private int toReal(int x, DType source, DType target) {
        if (source == target || (source == DType.FLOAT16 && target == DType.FLOAT32)) {
            return x;
        }
        String name = "to" + Names.camel(target);
        if (source.isInexact()) {
            return call(name, x);
        }
        if (target == DType.FLOAT16) {
            return call(name, toReal(x, source, DType.FLOAT64));
        }
        boolean fitsInt = source.sizeBytes() < Integer.BYTES || source == DType.INT32;
        return call(source == DType.UINT64 ? name + "Unsigned" : name, fitsInt ? call("narrow", x) : x);
    }

    private int input(Input input) {
        return add(new Scalar.Given(input));
    }

    private int call(String name, Integer... arguments) {
        return call(name, List.of(arguments));
    }

    private int call(String name, List<Integer> arguments) {
        List<Class<?>> types = arguments.stream()
                .<Class<?>>map(argument -> scalars.get(argument).type())
                .toList();
        return call(Functions.named(name, types), arguments);
    }

    private int call(Method function, List<Integer> arguments) {
        boolean isUniform =
                arguments.stream().allMatch(argument -> scalars.get(argument).isUniform());
        return add(new Scalar.Call(function, arguments, group, isUniform));
    }

    private int add(Scalar scalar) {
        return places.computeIfAbsent(scalar, _ -> {
            scalars.add(scalar);
            return scalars.size() - 1;
        });
    }
}
