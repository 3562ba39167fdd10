package io.warpline.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class TenureTest {
    private static final TopicPartition PARTITION = new TopicPartition("jobs", 3);

    /** Whenever the process dies, the broker's last commit loses no record, and names every one that was in flight as a suspect. */
    @Test
    void theLastCommitCoversAllThatIsInFlight() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Tenure tenure = opened("a", null, 0);
            Deque<Long> waiting = new ArrayDeque<>(List.of(0L));
            List<Long> running = new ArrayList<>();
            OffsetAndMetadata atBroker = new OffsetAndMetadata(0);
            long next = 1;
            for (int step = 0; step < 600; step++) {
                int action = random.nextInt(20);
                if (action < 7) {
                    next += random.nextInt(3);
                    tenure.receive(next);
                    waiting.add(next++);
                } else if (action < 14 && !waiting.isEmpty() && tenure.covers(waiting.getFirst())) {
                    running.add(waiting.removeFirst());
                } else if (action < 18 && !running.isEmpty()) {
                    tenure.answered(running.remove(random.nextInt(running.size())));
                } else if (action == 19) {
                    OffsetAndMetadata commit =
                            tenure.progress(1 + random.nextInt(40)).orElse(atBroker);
                    // A commit may be made, and its acknowledgement lost.
                    atBroker = commit;
                    if (random.nextBoolean()) {
                        tenure.confirm(commit);
                    }
                }
                long committed = atBroker.offset();
                Mark mark = Mark.read(atBroker.metadata());
                assertThat(Stream.concat(running.stream(), waiting.stream()).allMatch(offset -> offset >= committed)
                                && running.stream().allMatch(mark::suspects))
                        .as("seed %d", seed)
                        .isTrue();
            }
        }
    }

    @Test
    void aSlowJobDoesNotMakeSuspectsOfAllThatPassedIt() {
        Tenure tenure = opened("a", null, LongStream.range(0, 10_000).toArray());
        LongStream.range(1, 9_999).forEach(tenure::answered);
        Tenure heir = opened(
                "b",
                tenure.progress(100).orElseThrow(),
                LongStream.range(0, 10_000).toArray());
        assertThat(LongStream.range(0, 20_000).filter(heir::isSuspect)).containsExactly(0L, 9_999L);
    }

    @Test
    void onlyAnotherProcessesDeathWhileAloneCounts() {
        OffsetAndMetadata last = opened("first", null, 5, 6).progress(10).orElseThrow();
        for (int deaths = 0; deaths <= 2; deaths++) {
            Tenure heir = opened("heir" + deaths, last, 5, 6);
            assertThat(List.of(heir.deathsAt(5), heir.deathsAt(6))).containsExactly(deaths, 0);
            heir.setAlone(true);
            last = heir.progress(10).orElseThrow();
            assertThat(opened("heir" + deaths, last, 5, 6).deathsAt(5)).isEqualTo(deaths);
            assertThat(opened("successor", heir.end().orElseThrow(), 5, 6).deathsAt(5))
                    .isEqualTo(deaths);
        }
        Tenure heir = opened("last", last, 5, 6);
        heir.answered(5);
        Tenure next = opened("next", heir.progress(10).orElseThrow(), 6);
        assertThat(next.isSuspect(6)).isTrue();
        assertThat(next.deathsAt(6)).isZero();
    }

    @Test
    void aGoodEndOrForeignMetadataLeavesNoSuspects() {
        for (OffsetAndMetadata last : List.of(
                opened("a", null, 5, 6).end().orElseThrow(),
                new OffsetAndMetadata(5, "theirs"),
                new OffsetAndMetadata(5, "warpline:{}"),
                new OffsetAndMetadata(5, "warpline:["))) {
            assertThat(last.offset()).isEqualTo(5);
            assertThat(opened("b", last, 5, 6).isSuspect(5)).isFalse();
        }
    }

    @Test
    void offsetsThatGoBackAreRefused() {
        assertThat(opened("a", null, 5, 6).receive(0)).isFalse();
    }

    private static Tenure opened(String process, OffsetAndMetadata last, long... offsets) {
        Tenure tenure = new Tenure(PARTITION, 1, process);
        tenure.receive(offsets);
        tenure.open("topic", last, offsets[offsets.length - 1] + 1);
        return tenure;
    }
}
