package io.warpline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.JobOptions;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import io.warpline.testing.PlainBackend;
import io.warpline.testing.Problems;
import io.warpline.testing.Programs;
import io.warpline.testing.Tensors;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerTest {
    private final Planner planner = new Planner(PlainBackend.CAPABILITIES);

    @Test
    void jobsThatDifferOnlyInOptionsShareAPlan() {
        assertThat(plan("sum", "axis=0 priority=9 timeout=1", "2 3"))
                .isSameAs(plan("sum", "axis=0", "2 3"))
                .isNotSameAs(plan("sum", "axis=1", "2 3"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            solve  |                 | 2 3 3, 4 3 1 | broadcast
            solve  |                 | 3 3, 4       | 3 rows
            solve  |                 | 3, 3         | 'a'
            solve  |                 | 5 3 3, 5 3   | rhs=vector
            solve  | on_error=ignore | 3 3, 3       | raise, nan
            matmul |                 | 2 3, 4 5     | 3 columns
            fft    | n=1.5           | 4            | 'n'
            fft    | n=1e999999999   | 4            | 'n'
            fft    | nrom=ortho      | 4            | Did you mean 'norm'
            topk   |                 | 4            | 'k' is missing
            add    |                 | 2, 3         | do not broadcast
            std    | ddof=NaN        | 4            | 'ddof'
            tensordot | axes=[0,[1]]] | 2, 2        | 'axes'
            sum    | axis=0,-2       | 2 3          | twice
            sum    | axis=4294967296 | 2 3          | 4294967296
            """)
    void namesWhatIsWrong(String op, String arguments, String shapes, String cause) {
        Problems.assertProblem(() -> plan(op, Objects.toString(arguments, ""), shapes), Code.INVALID_ARGUMENT, cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"priority=10", "priority=high", "timeout=0", "timeout=NaN", "timeout=1e99"})
    void refusesOptions(String option) {
        Problems.assertProblem(
                () -> JobOptions.from(Tensors.arguments(option)),
                Code.INVALID_ARGUMENT,
                option.substring(0, option.indexOf('=')));
    }

    @ParameterizedTest
    @FieldSource("io.warpline.job.JobOptions#NAMES")
    void suggestsEveryOption(String option) {
        Problems.assertProblem(
                () -> plan("sum", option + "x=1", "4"), Code.INVALID_ARGUMENT, "Did you mean '" + option + "'");
    }

    @Test
    void everNewShapesPushOutOldPlansButNoneThatIsInUse() {
        IntFunction<BoundPlan> cached =
                length -> planner.cached(Catalogue.find("fft"), Map.of(), Programs.inputs("" + length));
        Plan held = plan("sum", "axis=0", "2");
        IntStream.rangeClosed(1, 10_000).forEach(length -> plan("fft", "", Integer.toString(length)));

        assertThat(IntStream.rangeClosed(1, 10_000)
                        .mapToObj(cached)
                        .filter(Objects::nonNull)
                        .count())
                .isBetween(1L, 4096L);
        assertThat(plan("sum", "axis=-1", "2")).isSameAs(held);
    }

    @ParameterizedTest
    @CsvSource({"inv, 46341 46341", "svdvals, 20001 20001", "svd, 50000 1"})
    void refusesMatricesThatLapackCannotCount(String op, String shape) {
        Problems.assertProblem(() -> plan(op, "", shape), Code.TOO_LARGE);
    }

    private Plan plan(String op, String arguments, String shapes) {
        return planner.plan(
                        Catalogue.find(op),
                        Tensors.arguments(arguments),
                        Stream.of(shapes.split(","))
                                .map(shape -> InputType.sent(new TensorType(DType.FLOAT32, Tensors.shape(shape))))
                                .toList())
                .plan();
    }
}
