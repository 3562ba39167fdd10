package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Draft;
import io.warpline.compiler.Planner;
import io.warpline.cuda.driver.Hardware;
import io.warpline.pipeline.Pipeline;
import io.warpline.plan.FusedCode;
import io.warpline.plan.Plan;
import io.warpline.plan.PlanPrinter;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.testing.Cards;
import io.warpline.testing.Example;
import io.warpline.testing.FusedProgram;
import io.warpline.testing.Programs;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a GPU fuses, and what it leaves. */
class FusionPlansTest {
    private static final Planner PLANNER = new Planner(CudaBackend.capabilitiesOf(Cards.H100));

    @ParameterizedTest
    @MethodSource("io.warpline.testing.FusedProgram#all")
    void aLargeBatchGetsItsKernels(FusedProgram program) {
        assertThat(kindsOf(program.plan(PLANNER, DType.FLOAT32))).isEqualTo(program.kernels());
    }

    @ParameterizedTest
    @ValueSource(strings = {"filter update", "least squares", "correlation", "small images"})
    void aSmallJobWithASolveOrATransformGetsOneKernelToo(String name) {
        for (long batch : List.of(1L, 2L, 50L)) {
            assertThat(kindsOf(named(name).plan(PLANNER, DType.FLOAT32, batch)))
                    .isEqualTo(named(name).kernels());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"softmax", "forces", "stencil", "attention"})
    void anyOtherSmallJobNeedsNoKernelOfItsOwn(String name) {
        assertThat(named(name).plan(PLANNER, DType.FLOAT32, 20).hasFusedKernels())
                .isFalse();
    }

    @Test
    void aTransformIsOursIfItsFactorsAreSmallAndItsRowFits() {
        for (Hardware card : List.of(Cards.H100, Cards.T4)) {
            Planner planner = new Planner(CudaBackend.capabilitiesOf(card));
            for (int length : List.of(2, 7, 60, 1000, 2401, 2880)) {
                for (String op : List.of("fft", "ifft", "rfft")) {
                    Plan plan = Example.parse(op + " | | 5 " + length)
                            .plan(planner, DType.FLOAT64)
                            .orElseThrow();
                    assertThat(kindsOf(plan)).as("%s %d", op, length).containsExactly("fused_spectrum");
                }
            }
            for (int length : List.of(1009, 1 << 16)) {
                assertThat(kindsOf(Example.parse("fft | | 5 " + length)
                                .plan(planner, DType.FLOAT32)
                                .orElseThrow()))
                        .contains("fft");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fft | | #", "irfft | n=# | 3 9", "dct | | 2 #", "fftconvolve | | #, 7"})
    void smallJobsShareAFewLengthsOfCuFft(String pattern) {
        assertThat(IntStream.rangeClosed(33, 1000)
                        .mapToObj(length -> Example.parse(pattern.replace("#", Integer.toString(length))))
                        .flatMap(example -> example.plan(PLANNER, DType.FLOAT32).orElseThrow().primitives().stream())
                        .flatMap(step -> step instanceof Primitive.Fft fft ? Stream.of(fft.length()) : Stream.empty())
                        .distinct())
                .isNotEmpty()
                .isSubsetOf(64L, 128L, 256L, 512L, 1024L, 2048L);
    }

    @Test
    void aSmallLastStepStaysApartIfPairsAreThenQuicker() {
        Pipeline farthest = Programs.parse("""
                d = subtract(x, y)
                squares = square(d)
                distance = sum(squares) axis=2
                least = min(distance) axis=1
                root = sqrt(least)""", 2);

        assertThat(kindsOf(PLANNER.plan(farthest, Map.of(), Programs.inputs("5000 1 32", "20000 32"))
                        .plan()))
                .containsExactly("fused_pairs", "reduce", "map");
        assertThat(kindsOf(PLANNER.plan(farthest, Map.of(), Programs.inputs("2000000 1 32", "50 32"))
                        .plan()))
                .containsExactly("fused_pairs");
    }

    @Test
    void aVectorMayWeighBothThePartnersAndTheResults() {
        Pipeline energy = Programs.parse("""
                rows = index(x) key=:,None
                d = subtract(rows, x)
                squares = square(d)
                distance = sum(squares) axis=2
                terms = divide(y, distance)
                potential = sum(terms) axis=1
                energy = multiply(potential, y)
                nearest = min(distance) axis=1
                return energy, nearest""", 2);

        assertThat(kindsOf(PLANNER.plan(energy, Map.of(), Programs.inputs("20000 3", "20000"))
                        .plan()))
                .containsExactly("fused_pairs");
    }

    @Test
    void aChainTooLongForOneKernelIsCutIntoAFew() {
        String steps = IntStream.range(1, 40)
                .mapToObj(step ->
                        "p%d = matmul(s%d, x)\ns%d = solve(x, p%d) rhs=matrix".formatted(step, step - 1, step, step))
                .collect(Collectors.joining("\n", "s0 = inv(x)\n", ""));

        Plan plan = PLANNER.plan(Programs.parse(steps, 1), Map.of(), Programs.inputs("100000 7 7"))
                .plan();

        assertThat(kindsOf(plan)).containsOnly("fused_item").hasSizeBetween(2, 40);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s# = sin(s@)",
                "p# = flip(s@)\ns# = add(p#, x)",
                "p# = cumulative_sum(s@) axis=1\ns# = sin(p#)",
                "p# = mean(s@) axis=1 keepdims=true\ns# = subtract(x, p#)",
                "p# = fft(s@)\ns# = abs(p#)"
            })
    void aChainOfThousandsOfStepsIsPlanned(String link) {
        String steps = IntStream.rangeClosed(1, 2000)
                .mapToObj(step -> link.replace("#", Integer.toString(step)).replace("@", Integer.toString(step - 1)))
                .collect(Collectors.joining("\n", "s0 = cos(x)\n", ""));

        Plan plan = PLANNER.plan(Programs.parse(steps, 1), Map.of(), Programs.inputs("100000 64"))
                .plan();

        assertThat(plan.primitives()).hasSizeLessThan(2000);
    }

    @Test
    void draftsOfDifferentGraphsShareTheirKernels() {
        List<List<FusedCode>> codes = List.of("sin", "exp").stream()
                .map(op -> PLANNER.draft(
                        Programs.parse("a = %s(x)\nb = rfft(a)\nc = abs(b)".formatted(op), 1),
                        Map.of(),
                        Programs.inputs((op.equals("sin") ? 3 : 500) + " 1000"),
                        _ -> true))
                .map(draft -> codeOf(draft.plan().plan()))
                .toList();

        assertThat(codes.getFirst()).hasSize(1).isEqualTo(codes.getLast());
    }

    @Test
    void aDraftIsReplacedFromItsSecondUseOnUnlessItIsFinal() {
        Draft draft = PLANNER.draft(named("softmax").pipeline(), Map.of(), Programs.inputs("90000 1000"), _ -> true);
        Draft rejected =
                PLANNER.draft(named("softmax").pipeline(), Map.of(), Programs.inputs("80000 1000"), _ -> false);

        assertThat(draft.plan().plan().hasFusedKernels()).isFalse();
        assertThat(List.of(draft.beginReplacing(), draft.beginReplacing(), draft.beginReplacing()))
                .containsExactly(false, true, false);
        assertThat(kindsOf(rejected.plan().plan())).containsExactly("fused_row");
        assertThat(List.of(rejected.beginReplacing(), rejected.beginReplacing()))
                .containsOnly(false);
    }

    private static FusedProgram named(String name) {
        return FusedProgram.all().stream()
                .filter(program -> program.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    static List<String> kindsOf(Plan plan) {
        return plan.primitives().stream().map(PlanPrinter::kindOf).toList();
    }

    static List<FusedCode> codeOf(Plan plan) {
        return plan.primitives().stream()
                .filter(Primitive.Fused.class::isInstance)
                .map(primitive -> ((Primitive.Fused) primitive).code())
                .toList();
    }
}
