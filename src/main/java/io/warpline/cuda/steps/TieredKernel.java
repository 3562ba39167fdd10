package io.warpline.cuda.steps;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.Interpreter;
import io.warpline.cuda.compile.KernelChoice;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Formula;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Term;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A kernel that is compiled for one formula or reducer, and the interpreting kernel that gives the same bits until it is. That one takes
 * the same parameters, and then those that say what to compute.
 */
public final class TieredKernel {
    /** Past so many terms, over all the elements, interpreting would take about as long as compiling. */
    private static final double MAX_INTERPRETED_TERMS = 0x1p36;

    private static final int MAX_NEST_FIELDS = SharedConstant.INTERPRETER_NEST_FIELDS.value();

    private final KernelChoice kernels;
    private final long[] choices;
    private final long @Nullable [] script;

    private TieredKernel(KernelChoice kernels, long[] choices, long @Nullable [] script) {
        this.kernels = kernels;
        this.choices = choices;
        this.script = script;
    }

    /** For a kernel that has no formula. {@code choices} pick among the stand-in's types. */
    public static TieredKernel of(Step.KernelSource source, KernelName own, KernelName standIn, long... choices) {
        return new TieredKernel(source.getEither(own, standIn), choices, null);
    }

    /** For one whose name has {@link FormulaCode#TYPE}, and that evaluates the formula over these nests, one within the other. */
    public static TieredKernel of(
            Step.KernelSource source,
            Formula formula,
            List<LoopNest> nests,
            KernelName template,
            KernelName standIn,
            long... choices) {
        List<Term> terms = formula.terms();
        KernelName own = template.with(FormulaCode.define(terms, formula.sides()));
        double work = terms.size();
        boolean nestsFit = true;
        for (LoopNest nest : nests) {
            work *= (double) nest.count(1);
            nestsFit &= KernelCall.encode(nest).length <= MAX_NEST_FIELDS;
        }
        Optional<long[]> script = nestsFit && work <= MAX_INTERPRETED_TERMS
                ? Interpreter.scriptOf(terms, formula.operands().size(), formula.sides())
                : Optional.empty();
        if (script.isEmpty()) {
            Kernel kernel = source.get(own);
            return new TieredKernel(new KernelChoice(kernel, kernel), choices, null);
        }
        return new TieredKernel(source.getEither(own, standIn), choices, script.get());
    }

    /** The choice that picks a type from one of a stand-in's lists. */
    public static <T> long placeOf(T type, List<T> types) {
        int place = types.indexOf(type);
        if (place < 0) {
            throw new IllegalArgumentException(type + " is not among " + types);
        }
        return place;
    }

    /** The fields of {@code Bindings}. */
    public static long[] bind(Formula formula, Frame frame) {
        long[] fields = new long[Formula.MAX_OPERANDS + Formula.MAX_CONSTANTS];
        for (int index = 0; index < formula.operands().size(); index++) {
            fields[index] = frame.addressOrNull(formula.operands().get(index).buffer());
        }
        for (int index = 0; index < formula.constants().size(); index++) {
            fields[Formula.MAX_OPERANDS + index] =
                    Double.doubleToRawLongBits(formula.constants().get(index));
        }
        return fields;
    }

    public boolean isCompiled() {
        return kernels.own().isLoaded();
    }

    /** {@code call} has the parameters that both take. */
    public void enqueue(KernelCall call, long threads, int threadsPerBlock) {
        if (isCompiled()) {
            call.enqueue(kernels.own(), threads, threadsPerBlock);
        } else {
            enqueueStandIn(call, threads, threadsPerBlock);
        }
    }

    /** For a step whose own kernel takes other parameters. */
    public void enqueueStandIn(KernelCall call, long threads, int threadsPerBlock) {
        call.and(choices);
        if (script != null) {
            call.struct(script);
        }
        call.enqueue(kernels.standIn(), threads, threadsPerBlock);
    }
}
