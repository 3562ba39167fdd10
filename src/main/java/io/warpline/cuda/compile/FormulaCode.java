package io.warpline.cuda.compile;

import io.warpline.plan.Formula;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.plan.Term;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes formulas as C++, in the terms of {@code formula.cuh}. */
public final class FormulaCode {
    /** The type that {@link #define} defines. */
    public static final String TYPE = "Formula";

    private static final Map<Operator, String> OPERATORS =
            Stream.of(Operator.values()).collect(Collectors.toMap(operator -> operator, Names::camel));

    /** How the code of a term names its operand, its constant and its arguments. */
    record Places(Object operand, Object constant, String arguments) {}

    private FormulaCode() {}

    /** It holds the formula's form and dtypes, and no number or length, so many plans share its kernel. */
    public static String define(List<Term> terms, List<Formula.Side> sides) {
        StringBuilder lines = new StringBuilder();
        for (int place = 0; place < terms.size(); place++) {
            Term term = terms.get(place);
            StringJoiner arguments = new StringJoiner(", ");
            term.arguments().forEach(argument -> arguments.add("t" + argument));
            lines.append("        auto t")
                    .append(place)
                    .append(" = ")
                    .append(
                            term instanceof Term.Load load
                                    ? "load(" + typeOf(load) + "{})"
                                    : spell(term, new Places(operandOf(term), constantOf(term), arguments.toString())))
                    .append(";\n");
        }
        String result = "t" + (terms.size() - 1);
        for (Formula.Side side : sides) {
            result = "term::beside(" + result + ", bound, offsets, " + side.operand() + ", t" + side.term() + ")";
        }
        String loads = terms.stream()
                .flatMap(term -> term instanceof Term.Load load ? Stream.of(", " + typeOf(load)) : Stream.empty())
                .distinct()
                .collect(Collectors.joining());
        return """
                struct %s {
                    template <int COUNT>
                    using Loaded = term::Loaded<COUNT%s>;

                    template <class Load>
                    static __device__ auto at(const Bindings& bound, const int64* offsets, Load load) {
                %s        return %s;
                    }
                };
                """.formatted(TYPE, loads, lines, result);
    }

    private static String typeOf(Term.Load load) {
        return KernelName.instance("term::Operand", load.dtype(), load.operand());
    }

    public static String spell(Reducer reducer, DType total) {
        return KernelName.instance("reducer::" + Names.camel(reducer), total);
    }

    /** The function that applies an operator, and rounds to a dtype. */
    public static String spell(Operator operator, DType result) {
        return KernelName.instance("term::apply", result, "op::" + OPERATORS.get(operator));
    }

    static String spell(Term term, Places places) {
        String type = KernelName.spell(term.dtype());
        String operand = "bound, offsets, " + places.operand();
        return switch (term) {
            case Term.Load _ -> "term::load<" + type + ">(" + operand + ")";
            case Term.Position _ -> "offsets[" + places.operand() + "]";
            case Term.Constant _ -> "term::constant<" + type + ">(bound, " + places.constant() + ")";
            case Term.Argument _ ->
                "term::argument<" + type + ", "
                        + KernelName.spell(term.dtype().isInexact() ? DType.FLOAT64 : DType.INT64) + ">(" + operand
                        + ", " + places.constant() + ")";
            case Term.Lookup _ ->
                "term::lookup<" + type + ">(" + operand + ", " + places.constant() + ", " + places.arguments() + ")";
            case Term.Apply apply -> spell(apply.operator(), term.dtype()) + "(" + places.arguments() + ")";
        };
    }

    /** Or 0, if it has none. */
    static int operandOf(Term term) {
        return switch (term) {
            case Term.Load load -> load.operand();
            case Term.Position position -> position.operand();
            case Term.Argument argument -> argument.operand();
            case Term.Lookup lookup -> lookup.operand();
            case Term.Constant _, Term.Apply _ -> 0;
        };
    }

    /** Likewise. */
    static int constantOf(Term term) {
        return switch (term) {
            case Term.Constant constant -> constant.constant();
            case Term.Argument argument -> argument.constant();
            case Term.Lookup lookup -> lookup.constant();
            case Term.Load _, Term.Position _, Term.Apply _ -> 0;
        };
    }
}
