package io.warpline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.warpline.problem.Names;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Writes a plan as text, a line for each input, instruction and output. A buffer is {@code b3}. A view of it is {@code b3[4:6, 6:1]+2}:
 * each axis's length and stride, and the origin. A loop nest lists its lengths, and then each operand's strides and origin.
 */
public final class PlanPrinter {
    private PlanPrinter() {}

    public static String print(Plan plan) {
        StringBuilder text = new StringBuilder();
        plan.inputs()
                .forEach(input ->
                        text.append("input " + declare(input.buffer()) + (input.isOnDevice() ? " stored" : "") + "\n"));
        plan.primitives().forEach(step -> text.append(print(step) + "\n"));
        plan.outputs()
                .forEach(output -> text.append("output " + declare(output.buffer()) + " "
                        + output.type().shape() + "\n"));
        plan.checks().forEach(check -> text.append("check " + declare(check.buffer()) + "\n"));
        return text.toString();
    }

    /** Such as {@code lu_factor}. */
    public static String kindOf(Primitive primitive) {
        if (primitive instanceof Primitive.Fused fused) {
            return "fused_" + Names.lower(fused.code().kind().name());
        }
        return Names.lower(String.join(
                "_",
                StringUtils.splitByCharacterTypeCamelCase(primitive.getClass().getSimpleName())));
    }

    private static String print(Primitive primitive) {
        return Stream.of(primitive.getClass().getRecordComponents())
                .map(field -> field.getName() + "=" + spell(valueOf(field, primitive)))
                .collect(joining(" ", kindOf(primitive) + " ", ""));
    }

    private static Object valueOf(RecordComponent field, Primitive primitive) {
        try {
            return requireNonNull(field.getAccessor().invoke(primitive));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String spell(Object value) {
        return switch (value) {
            case Buffer buffer -> buffer.equals(Buffer.NONE) ? "index" : "b" + buffer.index();
            case View view ->
                spell(view.buffer())
                        + view.axes().stream()
                                .map(axis -> axis.length() + ":" + axis.stride())
                                .toList()
                        + origin(view.origin());
            case Matrices matrices ->
                spell(matrices.buffer()) + "<" + matrices.count() + " of " + matrices.rows() + "x" + matrices.columns()
                        + ">";
            case LoopNest nest -> spell(nest);
            case Formula formula -> spell(formula);
            case Primitive inner -> "(" + print(inner) + ")";
            case Enum<?> constant -> Names.lower(constant.name());
            case Double number -> String.format(Locale.ROOT, "%.6g", number).replaceFirst("\\.?0+(?=e|$)", "");
            case List<?> list -> list.stream().map(PlanPrinter::spell).collect(joining(" ", "(", ")"));
            default -> value.toString();
        };
    }

    private static String spell(LoopNest nest) {
        StringBuilder text = new StringBuilder(IntStream.range(0, nest.rank())
                .mapToObj(axis -> Long.toString(nest.length(axis, 1)))
                .collect(joining("x", "[", "")));
        for (int operand = 0; operand < nest.operandCount(); operand++) {
            for (int axis = 0; axis < nest.rank(); axis++) {
                text.append(axis == 0 ? " " : ",").append(nest.stride(operand, axis));
            }
            text.append(origin(nest.offset(operand, 0)));
        }
        return text + "]";
    }

    /** A computed term that several others read gets a name, and the rest are written where they are read. */
    private static String spell(Formula formula) {
        List<Term> terms = formula.terms();
        int[] readers = new int[terms.size()];
        terms.forEach(term -> term.arguments().forEach(argument -> readers[argument]++));
        List<String> spelt = new ArrayList<>();
        formula.sides().forEach(side -> readers[side.term()]++);
        StringBuilder text = new StringBuilder("{");
        for (Term term : terms) {
            String own = spell(
                    term, formula, term.arguments().stream().map(spelt::get).collect(joining(", ")));
            boolean isNamed = readers[spelt.size()] > 1 && !term.arguments().isEmpty();
            text.append(isNamed ? "t" + spelt.size() + " = " + own + "; " : "");
            spelt.add(isNamed ? "t" + spelt.size() : own);
        }
        formula.sides()
                .forEach(side -> text.append(
                        operand(formula.operands(), side.operand()) + " := " + spelt.get(side.term()) + "; "));
        return text + spelt.getLast() + "}";
    }

    private static String spell(Term term, Formula formula, String arguments) {
        List<View> operands = formula.operands();
        return switch (term) {
            case Term.Load load -> operand(operands, load.operand());
            case Term.Position position -> "index" + position.operand();
            case Term.Constant constant -> spell(formula.constants().get(constant.constant()));
            case Term.Argument argument -> "$" + spell(formula.constants().get(argument.constant()));
            case Term.Lookup lookup -> operand(operands, lookup.operand()) + "[" + arguments + "]";
            case Term.Apply apply ->
                (apply.operator() == Operator.CAST ? apply.dtype().label() : spell(apply.operator())) + "(" + arguments
                        + ")";
        };
    }

    /** With its number, if the formula reads that buffer in several ways. */
    private static String operand(List<View> operands, int number) {
        Buffer buffer = operands.get(number).buffer();
        return spell(buffer)
                + (operands.stream()
                                        .filter(view -> view.buffer().equals(buffer))
                                        .count()
                                > 1
                        ? "@" + number
                        : "");
    }

    private static String declare(Buffer buffer) {
        return spell(buffer) + " " + buffer.dtype().label() + "[" + buffer.elementCount() + "]";
    }

    private static String origin(long origin) {
        return origin == 0 ? "" : "+" + origin;
    }
}
