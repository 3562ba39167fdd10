package io.warpline.cpu.function;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SeriesTest {
    /** A prime, so that the sample has every kind of fraction. */
    private static final int SPACING = 4099;

    private static final float[] EDGES = {
        0f,
        -0f,
        1,
        -1,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        Float.MAX_VALUE,
        -Float.MAX_VALUE,
        Float.NaN,
        Float.POSITIVE_INFINITY,
        Float.NEGATIVE_INFINITY,
        88.72283f,
        88.72284f,
        -103.9f,
        -104f,
        (float) Math.PI,
        (float) (Math.PI / 2),
        252.89821f,
        0x1p22f
    };

    @Test
    void theExponentialsAreWithinOneUnit() {
        assertWithinOneUnit(x -> Transcendentals.exp((float) x), StrictMath::exp);
        assertWithinOneUnit(x -> Transcendentals.expm1((float) x), StrictMath::expm1);
    }

    @Test
    void theLogarithmsAreWithinOneUnit() {
        assertWithinOneUnit(x -> Transcendentals.log((float) x), StrictMath::log);
        assertWithinOneUnit(x -> Transcendentals.log1p((float) x), StrictMath::log1p);
        assertWithinOneUnit(x -> Transcendentals.log2((float) x), x -> StrictMath.log(x) / StrictMath.log(2));
        assertWithinOneUnit(x -> Transcendentals.log10((float) x), StrictMath::log10);
    }

    @Test
    void theCircularFunctionsAreWithinOneUnit() {
        assertWithinOneUnit(x -> Transcendentals.sin((float) x), StrictMath::sin);
        assertWithinOneUnit(x -> Transcendentals.cos((float) x), StrictMath::cos);
        assertWithinOneUnit(x -> Transcendentals.tan((float) x), StrictMath::tan);
    }

    @Test
    void theHyperbolicFunctionsAreWithinOneUnit() {
        assertWithinOneUnit(x -> Transcendentals.sinh((float) x), StrictMath::sinh);
        assertWithinOneUnit(x -> Transcendentals.cosh((float) x), StrictMath::cosh);
        assertWithinOneUnit(x -> Transcendentals.tanh((float) x), StrictMath::tanh);
    }

    @Test
    void exactValuesAreExact() {
        assertThat(Series.exp(0)).isEqualTo(1);
        assertThat(Series.exp(Float.NEGATIVE_INFINITY)).isZero();
        assertThat(Series.log(1)).isZero();
        assertThat(Transcendentals.cos(0f)).isEqualTo(1);
        assertThat(Transcendentals.tanh(Float.NEGATIVE_INFINITY)).isEqualTo(-1);
    }

    private static void assertWithinOneUnit(DoubleUnaryOperator function, DoubleUnaryOperator reference) {
        Stream<Float> sample = Stream.concat(
                IntStream.range(0, EDGES.length).mapToObj(index -> EDGES[index]),
                IntStream.range(0, 1 << 20).mapToObj(index -> Float.intBitsToFloat(index * SPACING)));
        assertThat(sample.filter(x -> !isNear((float) function.applyAsDouble(x), reference.applyAsDouble(x)))
                        .limit(5))
                .isEmpty();
    }

    private static boolean isNear(float found, double wanted) {
        return Float.isFinite((float) wanted)
                ? Math.abs(found - wanted) < Math.ulp((float) wanted)
                : Float.compare(found, (float) wanted) == 0;
    }
}
