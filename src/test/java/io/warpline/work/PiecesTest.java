package io.warpline.work;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.plan.Loops;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PiecesTest {
    private static final Loops NO_LOOPS = new Loops(List.of());

    private static final StepWork MINUTE = new StepWork(60e9, Long.MAX_VALUE, 1);

    @Test
    void everySliceComesOnceAndInOrderWhateverTheTimes() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<StepWork> steps = Stream.generate(
                            () -> new StepWork(Math.pow(10, random.nextDouble(3, 9)), random.nextLong(1, 200), 1000))
                    .limit(random.nextInt(1, 20))
                    .toList();
            Pieces pieces = new Pieces(steps, NO_LOOPS);
            assertThat(pieces.next().isFirst()).isTrue();
            List<Slice> seen = new ArrayList<>(pieces.next().slices());
            while (!pieces.next().isLast()) {
                pieces.advance(random.nextLong(1_000_000_000), false);
                assertThat(pieces.next().isFirst()).isFalse();
                seen.addAll(pieces.next().slices());
            }

            assertThat(seen)
                    .isEqualTo(IntStream.range(0, steps.size())
                            .boxed()
                            .flatMap(step -> LongStream.range(0, steps.get(step).slices())
                                    .mapToObj(index -> new Slice(
                                            step, index, steps.get(step).slices())))
                            .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 1, 4})
    void piecesSettleAtTheirLengthOnADeviceOfAnySpeed(double slowdown) {
        Pieces pieces = new Pieces(List.of(MINUTE), NO_LOOPS);
        double tookNanos = 0;
        for (int piece = 0; piece < 6; piece++) {
            tookNanos = pieces.next().slices().size() * MINUTE.sliceNanos() * slowdown;
            pieces.advance((long) tookNanos, false);
        }

        assertThat(tookNanos / (double) Pieces.LENGTH.toNanos()).isBetween(0.75, 1.0);
    }

    @Test
    void aQuickStepDoesNotLengthenThePiecesOfTheNext() {
        Pieces pieces = new Pieces(List.of(MINUTE, MINUTE), NO_LOOPS);
        while (pieces.next().slices().getLast().step() == 0) {
            pieces.advance(1, false);
        }

        assertThat(pieces.next().slices().stream().filter(slice -> slice.step() == 1))
                .hasSizeLessThan(3);
    }

    @Test
    void slicesShareAnyNumberOfItemsWithoutGapOrOverflow() {
        for (long total : new long[] {0, 3, 1000, Long.MAX_VALUE}) {
            for (long count : new long[] {1, 7, 1 << 30}) {
                assertThat(new Slice(0, 0, count).from(total)).isZero();
                assertThat(new Slice(0, count - 1, count).to(total)).isEqualTo(total);
                Slice middle = new Slice(0, count / 2, count);
                assertThat(middle.to(total) - middle.from(total)).isBetween(total / count, Math.ceilDiv(total, count));
            }
        }
    }
}
