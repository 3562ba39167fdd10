package io.warpline.compiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.warpline.device.Layout;
import io.warpline.pipeline.Pipeline;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Instruction;
import io.warpline.plan.Plan;
import io.warpline.plan.PlanPrinter;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
import io.warpline.problem.Code;
import io.warpline.tensor.Shape;
import io.warpline.testing.PlainBackend;
import io.warpline.testing.Problems;
import io.warpline.testing.Programs;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the passes make of small programs. That they change no answer is for {@code RandomGraphContract}. */
class CompilerTest {
    private final Planner planner = new Planner(PlainBackend.CAPABILITIES);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        a = exp(x); b = matrix_transpose(a); c = slice(b) step=2; d = sum(c) axis=0          | reduce
        a = exp(x); b = reshape(a) shape=-1,8; c = abs(b)                                    | map
        a = matrix_transpose(x); b = exp(a); c = reshape(b) shape=-1; d = sum(c)             | map reduce
        a = exp(x); b = exp(x); c = multiply(a, b); d = add(c, a)                            | map
        dead = inv(x); a = abs(x)                                                            | map
        m = mean(x) axis=1 keepdims=true; d = subtract(x, m); a = sum(d); b = max(d); return a, b | reduce map reduce reduce
        a = pow(x, 2.5); b = pow(a, a); c = pow(b, a); s = sum(c); t = max(c); return s, t   | map reduce reduce
        a = astype(x) dtype=float64; b = astype(a) dtype=float32; c = matmul(b, b)           | gemm
        w = astype(x) dtype=float64; a = nanmax(w); return a                                 | reduce reduce map
        m = greater(x, 0); a = where(m, x, 1); b = where(m, 2, x); s = sum(a); t = max(b); return s, t | reduce reduce
        """)
    void kernelsEndWhereMemoryIsNeededOrPays(String steps, String kinds) {
        assertThat(plan(steps, "8192 8192").plan().primitives())
                .extracting(PlanPrinter::kindOf)
                .containsExactly(kinds.split(" "));
    }

    @Test
    void aBroadcastThatNoDeviceCouldHoldIsNotStored() {
        String steps = "d = subtract(x, y); a = pow(d, d); b = pow(a, a); s = sum(b); t = max(b); return s, t";
        assertThat(new Layout(plan(steps, "1000000 1", "1000000").plan()).sizeBytes(1))
                .isLessThan(1 << 24);
    }

    @Test
    void whatShrinksAValueRunsBeforeTheNextOneIsMade() {
        IntFunction<Long> bytesOf = length -> {
            String steps = IntStream.range(0, length)
                    .mapToObj(index -> "v%d = cumulative_sum(%s); s%1$d = sum(v%1$d); "
                            .formatted(index, index == 0 ? "x" : "v" + (index - 1)))
                    .collect(Collectors.joining());
            String sums = IntStream.range(0, length)
                    .mapToObj(index -> "s" + (length - 1 - index))
                    .collect(Collectors.joining(", "));
            return new Layout(plan(steps + "return " + sums, "1000000").plan()).sizeBytes(1);
        };
        assertThat(bytesOf.apply(40)).isCloseTo(bytesOf.apply(4), withinPercentage(1));
    }

    @Test
    void whatDependsOnNoJobRunsOnceForALaunch() {
        Plan plan = plan("a = solve(x, y)", "stored 300 300", "300").plan();
        assertThat(plan.instructions())
                .filteredOn(Instruction::runsOnce)
                .extracting(Instruction::primitive)
                .hasAtLeastOneElementOfType(Primitive.LuFactor.class)
                .noneMatch(Primitive.LuSolve.class::isInstance);
    }

    @Test
    void namesOrderSpellingAndNumbersAreNoPartOfAPlan() {
        BoundPlan first = plan("a = multiply(x, 2); b = abs(y); c = add(a, b); d = sum(c) axis=-1", "3 4", "4");
        BoundPlan second = plan(
                "q = ABS(x); dead = exp(q); p = multiply(y, $gain); r = add(p, q); s = sum(r) axis=1.0 keepdims=0",
                "4",
                "3 4");

        assertThat(second.plan()).isSameAs(first.plan());
        assertThat(first.feeds()).extracting(BoundPlan.Feed::position).containsExactly(BoundPlan.Feed.NUMBERS, 0, 1);
        assertThat(second.feeds()).extracting(BoundPlan.Feed::position).containsExactly(BoundPlan.Feed.NUMBERS, 1, 0);
        assertThat(second.stepsOf(second.plan().instructions().getFirst())).containsExactly("q", "p", "r", "s");
    }

    @Test
    void noValueOfAParameterHasAPlanOfItsOwn() {
        Pipeline pipeline = Programs.parse("a = multiply(x, $gain)\nb = add(a, 2)", 1);
        assertThat(Stream.of("0", "1", "2", "-2.5", "inf")
                        .map(gain -> planner.plan(pipeline, Map.of("gain", gain), Programs.inputs("5"))
                                .plan())
                        .distinct())
                .hasSize(1);
    }

    @Test
    void aPartKnowsItsStepsAndItsModel() {
        BoundPlan bound = plan("a = exp(x); b = sum(a) axis=1", "90 50");
        Instruction whole = bound.plan().instructions().getFirst();
        assertThat(bound.plan().splits()).extracting(Split::isFolded).containsExactly(false, true);
        Instruction part =
                bound.plan().splits().getFirst().part(30).plan().instructions().getFirst();

        assertThat(part.model()).isSameAs(whole.primitive());
        assertThat(bound.stepsOf(part)).containsExactly("a", "b");
    }

    @Test
    void aFlatInputIsCutBetweenTheRowsThatItIsReshapedTo() {
        assertThat(plan("a = reshape(x) shape=-1,64; b = fft(a)", "640").plan().splits())
                .extracting(Split::length)
                .containsExactly(10L);
    }

    @Test
    void theLongestChainsNeedNoDeepStack() {
        String steps = IntStream.range(0, PipelineDefinition.MAX_STEPS)
                .mapToObj(index -> (index % 2 == 0 ? "s%d = reshape(%s) shape=4,6" : "s%d = matrix_transpose(%s)")
                        .formatted(index, index == 0 ? "x" : "s" + (index - 1)))
                .collect(Collectors.joining("; "));
        assertThat(plan(steps, "24").plan().outputs())
                .singleElement()
                .extracting(output -> output.type().shape())
                .isEqualTo(Shape.of(6, 4));
    }

    @Test
    void aGraphHasALimit() {
        String steps = IntStream.range(0, 4000)
                .mapToObj(index -> "s%d = matrix_power(%s) n=%s"
                        .formatted(index, index == 0 ? "x" : "s" + (index - 1), "9".repeat(64)))
                .collect(Collectors.joining("; "));
        Problems.assertProblem(() -> plan(steps, "2 2"), Code.TOO_LARGE, "several jobs");
    }

    private BoundPlan plan(String steps, String... shapes) {
        return planner.plan(
                Programs.parse(steps.replace("; ", "\n"), shapes.length), Map.of(), Programs.inputs(shapes));
    }
}
