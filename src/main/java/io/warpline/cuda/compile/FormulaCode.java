package io.warpline.cuda.compile;

import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Expression;
import io.warpline.plan.Formula;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.text.CaseUtils;

/** Passes formulas to {@code formula.cuh}. */
public final class FormulaCode {
    private FormulaCode() {}

    /** The formula as a C++ type. */
    public static String spell(Formula formula) {
        return spell(formula, formula.root());
    }

    /** The fields of {@code Bindings}. */
    public static long[] bind(Formula formula, Frame frame) {
        long[] fields = new long[Formula.MAX_OPERANDS + Formula.MAX_CONSTANTS];
        for (int index = 0; index < formula.operands().size(); index++) {
            Buffer value = formula.operands().get(index).value();
            fields[index] = value.equals(Buffer.NONE) ? 0 : frame.address(value);
        }
        for (int index = 0; index < formula.constants().size(); index++) {
            fields[Formula.MAX_OPERANDS + index] =
                    Double.doubleToRawLongBits(formula.constants().get(index));
        }
        return fields;
    }

    public static String spell(Reducer reducer, DType total) {
        return KernelName.instance("reducer::" + typeName(reducer), total);
    }

    private static String spell(Formula formula, Expression node) {
        List<View> operands = formula.operands();
        return switch (node) {
            case View view -> KernelName.instance("Load", view.dtype(), operands.indexOf(view));
            case Expression.Position position -> KernelName.instance("Position", operands.indexOf(position.offsets()));
            case Expression.Constant constant ->
                KernelName.instance("Constant", constant.dtype(), formula.constantOf(node));
            case Expression.Lookup lookup ->
                KernelName.instance(
                        "Lookup",
                        lookup.dtype(),
                        operands.indexOf(lookup.start()),
                        formula.constantOf(node),
                        spell(formula, lookup.index()));
            case Expression.Apply apply ->
                KernelName.instance(
                        "Apply",
                        apply.dtype(),
                        "op::" + typeName(apply.operator()),
                        apply.arguments().stream()
                                .map(argument -> spell(formula, argument))
                                .collect(Collectors.joining(", ")));
        };
    }

    private static String typeName(Enum<?> constant) {
        return CaseUtils.toCamelCase(constant.name(), true, '_');
    }
}
