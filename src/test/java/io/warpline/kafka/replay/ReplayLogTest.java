package io.warpline.kafka.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.kafka.client.Cluster;
import io.warpline.problem.Code;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

class ReplayLogTest {
    private static final Cluster.Extent EXTENT = new Cluster.Extent(0, Long.MAX_VALUE);

    @Test
    void marksAndExceptionsOutliveTheirCommit() {
        ReplayLog written = new ReplayLog(null, "topic", EXTENT);
        written.addRefused(1);
        written.advance(Set.of(), 3, List.of());
        written.advance(Set.of("internal"), 6, List.of());
        written.addReplayed(8, "singular");
        ReplayLog log = new ReplayLog(written.toCommit(), "topic", EXTENT);
        assertThat(LongStream.range(0, 10).filter(offset -> log.isReplayed(offset, "singular")))
                .containsExactly(0L, 2L, 8L);
        assertThat(LongStream.range(0, 8).filter(offset -> log.isDue(offset, "internal")))
                .containsExactly(6L, 7L);
        assertThat(log.firstWaiting(Set.of("internal"))).isEqualTo(1);
        assertThat(new ReplayLog(written.toCommit(), "another", EXTENT).isReplayed(0, "internal"))
                .isFalse();
    }

    @Test
    void anOperatorsOwnCommitIsAMarkForAllCodes() {
        assertThat(new ReplayLog(new OffsetAndMetadata(7), "topic", EXTENT).firstDue(Set.of("internal")))
                .isEqualTo(7);
    }

    @Test
    void aFullLogStillFitsACommitAndEmptiesAsItsMarkMoves() {
        ReplayLog log = new ReplayLog(null, "A".repeat(22), EXTENT);
        long first = 1_000_000_000;
        for (Code code : Code.values()) {
            log.advance(Set.of(code.label()), first, List.of());
        }
        long offset = first;
        for (; !log.isFull(); offset += 10) {
            log.addReplayed(offset, "internal");
        }
        assertThat((offset - first) / 10).isGreaterThan(500);
        for (int refusals = 0; refusals < 150; refusals++) {
            log.addRefused(offset += 1000);
        }
        assertThat(log.toCommit().metadata()).hasSizeLessThan(4096);
        log.advance(Set.of(), offset + 1, List.of());
        assertThat(log.isFull()).isFalse();
    }
}
