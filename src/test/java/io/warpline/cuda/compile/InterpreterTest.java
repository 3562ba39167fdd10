package io.warpline.cuda.compile;

import static io.warpline.tensor.DType.FLOAT32;
import static io.warpline.tensor.DType.FLOAT64;
import static io.warpline.tensor.DType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.plan.Operator;
import io.warpline.plan.Term;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

class InterpreterTest {
    /** The counts of operands and of lines. */
    private static final int HEADER_FIELDS = 3;

    @Test
    void eachLineCallsTheRoutineForItsTermAndDtypes() {
        List<Term> terms = List.of(
                new Term.Load(FLOAT32, 3),
                new Term.Position(2),
                new Term.Lookup(FLOAT64, 1, 4, 1),
                new Term.Constant(INT64, 6),
                new Term.Argument(FLOAT32, 4, 7),
                new Term.Apply(FLOAT64, Operator.CAST, List.of(0)),
                new Term.Apply(FLOAT64, Operator.CAST, List.of(3)));

        long[] script = Interpreter.scriptOf(terms, 5, List.of()).orElseThrow();

        assertThat(LongStream.of(script).skip(HEADER_FIELDS).mapToObj(InterpreterTest::routineOf))
                .containsExactly(
                        "term::load<float32>(bound, offsets, line.operand)",
                        "offsets[line.operand]",
                        "term::lookup<float64>(bound, offsets, line.operand, line.constant, slots[line.arguments[0]].get<int64>())",
                        "term::constant<int64>(bound, line.constant)",
                        "term::argument<float32, float64>(bound, offsets, line.operand, line.constant)",
                        "term::apply<float64, op::Cast>(slots[line.arguments[0]].get<float32>())",
                        "term::apply<float64, op::Cast>(slots[line.arguments[0]].get<int64>())");
    }

    @Test
    void aTermWithNoRoutineHasNoScript() {
        List<Term> mixed = List.of(
                new Term.Load(FLOAT32, 0),
                new Term.Load(FLOAT64, 1),
                new Term.Apply(FLOAT64, Operator.ADD, List.of(0, 1)));

        assertThat(Interpreter.scriptOf(mixed, 2, List.of())).isEmpty();
    }

    private static String routineOf(long line) {
        return StringUtils.substringBetween(
                Interpreter.DEFINITIONS, "case " + (short) line + ": slots[line.result].set(", "); break;");
    }
}
