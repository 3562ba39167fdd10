package io.warpline.cuda.codegen;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Mapping;
import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes the calls of one of {@code reducers.cuh}'s reducers.
 *
 * @param elements the dtype of what is folded, as {@code total} is that in which it is
 */
record Accumulator(Context context, Reducer reducer, DType elements, DType total) {
    /** Of a reduction or a scan, or of a product, which sums in its own dtype. */
    static Accumulator of(Context context, Node node) {
        DType elements = node.input(0).dtype();
        Reducer reducer = switch (node.op()) {
            case ReduceOp.Reduce reduce -> reduce.reducer();
            case ReduceOp.Scan scan -> scan.reducer();
            default -> Reducer.SUM;
        };
        return new Accumulator(
                context, reducer, elements, node.op() instanceof Matmul ? elements : reducer.totalDtype(elements));
    }

    /** The same for one result, without a span. A float64 sum of two float32 terms rounds to just what their float32 sum is. */
    static Accumulator ofOne(Context context, Node node) {
        Accumulator wide = of(context, node);
        boolean isOneAddition = wide.reducer == Reducer.SUM
                && node.dtype() == wide.elements
                && wide.elements.realPart() == DType.FLOAT32
                && node.input(0).shape().elementCount() <= 2 * node.shape().elementCount();
        return isOneAddition ? new Accumulator(context, Reducer.SUM, wide.elements, wide.elements) : wide;
    }

    /** Of a state. */
    int words() {
        int own = Value.wordsOf(total);
        boolean hasInteger = reducer.findsPosition() || (reducer == Reducer.PRODUCT && total.isInexact());
        return hasInteger ? 2 * Math.max(2, own) : own;
    }

    Value identity() {
        return Value.literal(name() + "::identity()");
    }

    /** A variable that starts as the identity. */
    Value start() {
        return context.code().variable(words(), Cost.of(words()), "$", identity());
    }

    /** The state of one element. */
    Value lift(Value element, Object position) {
        return context.code()
                .let(
                        words(),
                        Cost.of(Operator.CAST, elements, total),
                        "$::lift(convert<$>($), $)",
                        name(),
                        KernelName.spell(total),
                        element,
                        reducer.findsPosition() ? position : 0);
    }

    Value join(Value first, Value second) {
        return context.code().let(words(), joining(), "$::join($, $)", name(), first, second);
    }

    void add(Value state, Value more, @Nullable Value guard) {
        Code code = context.code();
        code.update(code.current(), state, guard, joining(), "$ = $::join($, $)", state, name(), state, more);
    }

    Value finish(Value state, DType dtype) {
        return context.code()
                .let(
                        Value.wordsOf(dtype),
                        Cost.of(Operator.CAST, total, dtype),
                        "convert<$>($::finish($))",
                        KernelName.spell(dtype),
                        name(),
                        state);
    }

    /** Calls {@code fold} or {@code scan} of {@code item_team.cuh}, which give so many states. */
    Value overTeam(String function, int states, Value own) {
        Mapping mapping = context.mapping();
        int steps = Integer.numberOfTrailingZeros(mapping.threads() / mapping.parts());
        Cost cost = joining().plus(Cost.ofShuffles(words())).times(steps + states);
        List<Value> arguments = List.of(own);
        if (mapping.parts() > 1) {
            arguments =
                    List.of(own, context.shared().claim(name() + "::State", words() * Integer.BYTES, mapping.parts()));
            cost = cost.plus(context.shared().barrier())
                    .plus(joining().plus(Cost.ofShuffles(1)).times(mapping.parts()));
        }
        return context.code().variable(states * words(), cost, "Team::$<$>($)", function, name(), arguments);
    }

    private Cost joining() {
        return switch (reducer) {
            case SUM -> Cost.of(total.isComplex() ? 2 : 1, total);
            case MAX, MIN -> Cost.of(3, total);
            case ARGMAX, ARGMIN -> Cost.of(10);
            case PRODUCT -> Cost.of(25, total);
        };
    }

    private String name() {
        return FormulaCode.spell(reducer, total);
    }
}
