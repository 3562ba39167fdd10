package io.warpline.cuda.codegen.code;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.cuda.driver.KernelCall;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IndicesTest {
    @Test
    void shiftsThatAddUpAlikeWrapToOneIndex() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            Code code = new Code();
            Indices indices = new Indices(code);
            int step = 1 + random.nextInt(8);
            int count = 2 + random.nextInt(KernelCall.WARP - 1);
            long length = (long) step * count + random.nextInt(2) * random.nextLong(9);
            Index upwards = indices.of(code.name(1, 0), count - 1, true, lane -> lane % count)
                    .times(step)
                    .plus(random.nextInt(step));
            Index start = random.nextBoolean() ? upwards : upwards.times(-1).plus(length - 1);

            Index index = start;
            long total = 0;
            for (long shift : random.longs(4, 1, length).toArray()) {
                index = indices.wrapped(index.plus(-shift), length);
                total += shift;
                assertThat(index).isEqualTo(indices.wrapped(start.plus(-total), length));
                assertThat(index.min()).isNotNegative();
                assertThat(index.max()).isLessThan(length);
                for (int lane = 0; lane < KernelCall.WARP; lane++) {
                    assertThat(index.sample(lane)).isEqualTo(Math.floorMod(start.sample(lane) - total, length));
                }
            }
        }
    }
}
