package io.warpline.cuda.elementwise;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.plan.Buffer;
import io.warpline.plan.LoopNest;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FixedNestTest {
    /** As {@code FastDivisor} does it, in 32 bits. */
    @Test
    void multiplyingDividesAnyPositionExactly() {
        Random random = new Random(1);
        for (int round = 0; round < 10_000; round++) {
            int divisor = Math.max(1, random.nextInt(Integer.MAX_VALUE) >> random.nextInt(Integer.SIZE - 1));
            long[] fields = FixedNest.divisor(divisor);
            int multiple = random.nextInt(Integer.MAX_VALUE) / divisor * divisor;
            for (int number : new int[] {0, multiple, Math.max(0, multiple - 1), Integer.MAX_VALUE}) {
                int high = (int) ((number * (fields[1] & 0xffffffffL)) >>> Integer.SIZE);
                assertThat((high + number) >>> fields[2]).isEqualTo(number / divisor);
            }
        }
    }

    @Test
    void offsetsPastThirtyOneBitsAreLeftToTheGeneralKernel() {
        Buffer buffer = new Buffer(0, DType.UINT8, 1L << 32, false);
        View whole = View.dense(buffer, Shape.of(1 << 16, 1 << 16));

        assertThat(FixedNest.of(LoopNest.overJobs(whole.slice(0, 60_000, 100)))).isPresent();
        assertThat(FixedNest.of(LoopNest.overJobs(whole.slice(1, 0, 100)))).isEmpty();
    }
}
