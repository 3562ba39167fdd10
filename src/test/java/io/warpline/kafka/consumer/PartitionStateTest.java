package io.warpline.kafka.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.kafka.client.Cluster;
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

class PartitionStateTest {
    private static final TopicPartition PARTITION = new TopicPartition("jobs", 3);

    /** Whenever the process dies, the broker's last commit loses no record, and names every one that was in flight as a suspect. */
    @Test
    void theLastCommitCoversAllThatIsInFlight() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            PartitionState state = opened("a", null, 0);
            Deque<Long> waiting = new ArrayDeque<>(List.of(0L));
            List<Long> running = new ArrayList<>();
            OffsetAndMetadata atBroker = new OffsetAndMetadata(0);
            long next = 1;
            for (int step = 0; step < 600; step++) {
                int action = random.nextInt(20);
                if (action < 7) {
                    next += random.nextInt(3);
                    state.receive(new long[] {next}, next + 1);
                    waiting.add(next++);
                } else if (action < 14 && !waiting.isEmpty() && state.covers(waiting.getFirst())) {
                    running.add(waiting.removeFirst());
                } else if (action < 18 && !running.isEmpty()) {
                    state.answered(running.remove(random.nextInt(running.size())));
                } else if (action == 19) {
                    OffsetAndMetadata commit =
                            state.progress(1 + random.nextInt(40)).orElse(atBroker);
                    // A commit may be made, and its acknowledgement lost.
                    atBroker = commit;
                    if (random.nextBoolean()) {
                        state.confirm(commit);
                    }
                }
                long committed = atBroker.offset();
                CommitMetadata metadata = CommitMetadata.read(atBroker.metadata());
                assertThat(Stream.concat(running.stream(), waiting.stream()).allMatch(offset -> offset >= committed)
                                && running.stream().allMatch(metadata::suspects))
                        .as("seed %d", seed)
                        .isTrue();
            }
        }
    }

    @Test
    void aSlowJobDoesNotMakeSuspectsOfAllThatPassedIt() {
        PartitionState state = opened("a", null, LongStream.range(0, 10_000).toArray());
        LongStream.range(1, 9_999).forEach(state::answered);
        PartitionState heir = opened(
                "b",
                state.progress(100).orElseThrow(),
                LongStream.range(0, 10_000).toArray());
        assertThat(LongStream.range(0, 20_000).filter(heir::isSuspect)).containsExactly(0L, 9_999L);
    }

    @Test
    void onlyAnotherProcessesDeathWhileAloneCounts() {
        OffsetAndMetadata last = opened("first", null, 5, 6).progress(10).orElseThrow();
        for (int crashes = 0; crashes <= 2; crashes++) {
            PartitionState heir = opened("heir" + crashes, last, 5, 6);
            assertThat(List.of(heir.crashesAt(5), heir.crashesAt(6))).containsExactly(crashes, 0);
            heir.setAlone(true);
            last = heir.progress(10).orElseThrow();
            assertThat(opened("heir" + crashes, last, 5, 6).crashesAt(5)).isEqualTo(crashes);
            assertThat(opened("successor", heir.end(), 5, 6).crashesAt(5)).isEqualTo(crashes);
        }
        PartitionState heir = opened("last", last, 5, 6);
        heir.answered(5);
        PartitionState next = opened("next", heir.progress(10).orElseThrow(), 6);
        assertThat(next.isSuspect(6)).isTrue();
        assertThat(next.crashesAt(6)).isZero();
    }

    @Test
    void aGoodEndOrForeignMetadataLeavesNoSuspects() {
        for (OffsetAndMetadata last : List.of(
                opened("a", null, 5, 6).end(),
                new OffsetAndMetadata(5, "theirs"),
                new OffsetAndMetadata(5, "warpline:{}"),
                new OffsetAndMetadata(5, "warpline:["))) {
            assertThat(last.offset()).isEqualTo(5);
            assertThat(opened("b", last, 5, 6).isSuspect(5)).isFalse();
        }
    }

    @Test
    void theCommitPassesOffsetsThatHoldNoRecordOnceAllBeforeThemIsAnswered() {
        PartitionState state = opened("a", null, 5);
        state.receive(new long[0], 20);
        assertThat(state.progress(10).orElseThrow().offset()).isEqualTo(5);
        state.answered(5);
        assertThat(state.progress(10).orElseThrow().offset()).isEqualTo(20);
    }

    @Test
    void whatTheFirstReleaseCommittedIsTrustedWithItsSuspects() {
        OffsetAndMetadata released = new OffsetAndMetadata(
                5, "warpline:{\"stragglers\":[5],\"from\":7,\"until\":600,\"deaths\":1,\"alone\":\"gone\"}");
        assertThat(CommitMetadata.isStale(released, "topic", new Cluster.Extent(0, 9)))
                .isFalse();
        PartitionState heir = opened("heir", released, 5, 6, 7, 8);
        assertThat(LongStream.range(0, 20).filter(heir::isSuspect)).containsExactly(5L, 7L, 8L);
        assertThat(heir.crashesAt(5)).isEqualTo(2);
    }

    @Test
    void aCommitIsStaleInAnotherTopicAndPastTheEnd() {
        PartitionState state = opened("a", null, 5, 6);
        for (OffsetAndMetadata commit : List.of(state.progress(10).orElseThrow(), state.end())) {
            assertThat(CommitMetadata.isStale(commit, "topic", new Cluster.Extent(0, 5)))
                    .isFalse();
            assertThat(CommitMetadata.isStale(commit, "topic", new Cluster.Extent(0, 4)))
                    .isTrue();
            assertThat(CommitMetadata.isStale(commit, "another", new Cluster.Extent(0, 9)))
                    .isTrue();
        }
    }

    private static PartitionState opened(String process, OffsetAndMetadata last, long... offsets) {
        long end = offsets[offsets.length - 1] + 1;
        PartitionState state = new PartitionState(
                PARTITION, "topic", process, last == null ? new OffsetAndMetadata(offsets[0]) : last, end);
        state.receive(offsets, end);
        return state;
    }
}
