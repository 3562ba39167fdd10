package io.warpline.http.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LingerTest {
    private final NioEventLoopGroup group = new NioEventLoopGroup(1);
    private final SingleThreadEventLoop loop = (SingleThreadEventLoop) group.next();
    private final Linger linger = new Linger(loop);

    /** The jobs claim to come then, so that no pause of the test can end the polling. */
    private final long later = System.nanoTime() + Duration.ofHours(1).toNanos();

    @AfterEach
    void theLoopCanStop() {
        var _ = group.shutdownGracefully(0, 1, TimeUnit.HOURS);
        await().until(group::isTerminated);
    }

    @Test
    void jobsThatAreFarApartStartNoPolling() {
        assertThat(pollsAfter(later, later + 2 * Linger.TIME.toNanos())).isFalse();
    }

    @Test
    void jobsInQuickSuccessionDoAndOtherWorkStillRuns() {
        assertThat(pollsAfter(later, later + Linger.TIME.toNanos() / 2)).isTrue();
        assertThat(pollsAfter()).isTrue();
    }

    @Test
    void pollingEndsByItself() {
        assertThat(pollsAfter(later, later)).isTrue();

        loop.execute(() -> linger.onAnswer(System.nanoTime()));

        await().until(() -> !pollsAfter());
    }

    private boolean pollsAfter(long... jobNanos) {
        return loop.submit(() -> {
                    LongStream.of(jobNanos).forEach(nanos -> {
                        linger.onJob(nanos);
                        linger.onAnswer(nanos);
                    });
                    return loop.pendingTasks() > 0;
                })
                .syncUninterruptibly()
                .getNow();
    }
}
