package io.warpline.cuda;

import static io.warpline.cuda.FusionPlansTest.codeOf;
import static io.warpline.cuda.FusionPlansTest.kindsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.cuda.driver.Hardware;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Cards;
import io.warpline.testing.Example;
import io.warpline.testing.FusedProgram;
import io.warpline.testing.Programs;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Fusion keeps within a card's memory and the range of its indices, and refuses no job for that. */
class FusionLimitsTest {
    private static final Planner H100 = new Planner(CudaBackend.capabilitiesOf(Cards.H100));
    private static final Planner L4 = new Planner(CudaBackend.capabilitiesOf(Cards.L4));
    private static final Planner T4 = new Planner(CudaBackend.capabilitiesOf(Cards.T4));

    @ParameterizedTest
    @MethodSource("io.warpline.testing.FusedProgram#all")
    void aProgramAndItsPartsFitSmallCards(FusedProgram program) {
        assertFits(program.plan(T4, DType.FLOAT64), Cards.T4);
        assertFits(program.plan(L4, DType.FLOAT64, 100_003), Cards.L4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "rfft | axis=0 | 180 9000; FLOAT32",
                "rfft | axis=0 | 150 40; FLOAT32",
                "solve | | 300000 4 4, 5 1 1 4 2; COMPLEX128"
            })
    void aPartFitsThoughItsItemsLieCloserTogether(String job, DType dtype) {
        Plan plan = Example.parse(job).plan(T4, dtype).orElseThrow();

        assertThat(plan.hasFusedKernels()).isTrue();
        assertThat(plan.splits()).isNotEmpty();
        assertFits(plan, Cards.T4);
    }

    /** Odd factors take the most padding. */
    @Test
    void theLongestTransformsOfACardFitIt() {
        Map.of(Cards.T4, T4, Cards.L4, L4).forEach((card, planner) -> {
            int longest = card.blockSharedBytes() * 3 / 4 / DType.COMPLEX64.sizeBytes();
            IntStream.rangeClosed(longest * 3 / 4, longest)
                    .filter(length -> length % 2 == 1 && Primitive.Fft.hasOnlySmallFactors(length))
                    .boxed()
                    .flatMap(length -> Stream.of("ifft | | 3 " + length, "irfft | n=" + 2 * length + " | 3 9"))
                    .forEach(job -> {
                        Plan plan =
                                Example.parse(job).plan(planner, DType.FLOAT32).orElseThrow();
                        assertThat(kindsOf(plan)).as(job).contains("fused_spectrum");
                        assertFits(plan, card);
                    });
        });
    }

    @Test
    void aTensorIsNotFusedIfItsPositionsPassAnInt() {
        String thinned = """
                all = concat(x, y, z) axis=0
                some = index(all) key=::4
                a = sin(some)
                b = cos(some)
                return a, b""";

        assertThat(kindsOf(planOf(thinned, "700000000", "700000000", "700000000")))
                .containsExactly("fused_loop");
        assertThat(planOf(thinned, "800000000", "800000000", "800000000").hasFusedKernels())
                .isFalse();
    }

    @Test
    void manyItemsMayLookUpInALongTable() {
        Plan plan = planOf("""
                rolled = roll(x) shift=1 axis=0
                best = argmax(rolled) axis=1 keepdims=true
                return rolled, best""", "40000000 1");

        assertThat(plan.outputs())
                .extracting(output -> output.type().shape())
                .containsExactly(Shape.of(40_000_000, 1), Shape.of(40_000_000, 1));
    }

    @Test
    void aTensorMayHaveTheMostAxes() {
        String ones = "1 ".repeat(Shape.MAX_RANK - 2);
        Plan solve = planOf("a = solve(x, y) rhs=matrix", ones + "4 4", ones + "4 500");
        Plan folded = planOf("""
                top = max(x) axis=-1 keepdims=true
                d = subtract(x, top)
                total = sum(d) axis=-2 keepdims=true""", ones + "500000 100");

        assertThat(Stream.of(solve, folded))
                .extracting(plan -> plan.outputs().getFirst().type().shape().rank())
                .containsOnly(Shape.MAX_RANK);
    }

    private static Plan planOf(String steps, String... shapes) {
        return H100.plan(Programs.parse(steps, shapes.length), Map.of(), Programs.inputs(shapes))
                .plan();
    }

    private static void assertFits(Plan whole, Hardware card) {
        Stream<Plan> parts = whole.splits().stream()
                .flatMap(split -> LongStream.of(1, Math.ceilDiv(split.length(), 3))
                        .mapToObj(items -> split.part(items).plan()));

        assertThat(Stream.concat(Stream.of(whole), parts).flatMap(plan -> codeOf(plan).stream()))
                .allMatch(code -> code.sharedBytes() <= card.blockSharedBytes());
    }
}
