package io.warpline.work;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.plan.Buffer;
import io.warpline.plan.Loops;
import io.warpline.plan.Primitive;
import java.util.ArrayList;
import java.util.Iterator;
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

    /** Steps 1 to 5 are a loop that tests at 2, and 4 and 5 a loop that tests at once. */
    @Test
    void longTripsAreCutAndShortOnesAreLeftToTheBackEnd() {
        Primitive other = new Primitive.Zero(Buffer.NONE);
        Loops loops = new Loops(List.of(other, other, test(1, 3), other, test(0, 1), other, other));
        StepWork quick = new StepWork(1000, 1, 1);
        Pieces pieces = new Pieces(List.of(quick, quick, quick, new StepWork(1e9, 2, 1), quick, quick, quick), loops);
        Iterator<Boolean> answers =
                List.of(true, true, false, true, false, false).iterator();
        List<String> seen = new ArrayList<>();
        while (true) {
            Piece piece = pieces.next();
            seen.add(piece.slices().stream().map(Slice::step).toList() + (piece.repeats() ? "..." : ""));
            if (piece.isLast()) {
                break;
            }
            pieces.advance((long) piece.nanos(), piece.loop() != null && answers.next());
        }

        assertThat(String.join(" ", seen)).isEqualTo("[0, 1, 2] [3] [3] [4]... []... [1, 2] [3] [3] [4]... [1, 2] [6]");
    }

    private static Primitive test(int before, int after) {
        return new Primitive.LoopTest(Buffer.NONE, true, List.of(), List.of(), Buffer.NONE, 9, before, after);
    }
}
