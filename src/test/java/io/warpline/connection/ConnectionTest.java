package io.warpline.connection;

import static io.warpline.testing.Bodies.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The bounds on connections, stepped through on one thread. */
class ConnectionTest {
    private static final Duration LONG = Duration.ofDays(1);
    private static final Duration SHORT = Duration.ofNanos(1000);
    private static final String GET = "GET / HTTP/1.1\r\n\r\n";

    @Test
    void aPipelinedRequestWaitsForTheLastAnswerToBeTaken() {
        EmbeddedChannel channel = connect(new Connections(new HttpLimits(LONG, LONG, 100)));
        send(channel, GET.repeat(1000));
        assertThat(requestsBegun(channel)).isEqualTo(1);
        setWritable(channel, false);
        answer(channel);
        channel.config().setAutoRead(true);
        assertThat(requestsBegun(channel)).isEqualTo(1);
        assertThat(channel.config().isAutoRead()).isFalse();
        setWritable(channel, true);
        for (int begun = 2; begun < 1000; begun++) {
            assertThat(requestsBegun(channel)).isEqualTo(begun);
            assertThat(channel.config().isAutoRead()).isFalse();
            answer(channel);
        }
        assertThat(requestsBegun(channel)).isEqualTo(1000);
        assertThat(channel.config().isAutoRead()).isTrue();
    }

    @Test
    void anIdleConnectionIsClosedAndOneThatWaitsForItsAnswerIsNot() {
        Connections connections = new Connections(new HttpLimits(LONG, SHORT, 100));
        EmbeddedChannel busy = send(connect(connections), GET);
        EmbeddedChannel unused = connect(connections);
        EmbeddedChannel idle = answer(send(connect(connections), GET));
        await().pollInSameThread().until(() -> !isOpen(idle));
        assertThat(Stream.of(busy, unused).map(ConnectionTest::isOpen)).containsOnly(true);
    }

    @Test
    void pastTheLimitTheLongestIdleMakeRoom() {
        Connections connections = new Connections(new HttpLimits(LONG, LONG, 16));
        EmbeddedChannel busy = send(connect(connections), GET);
        EmbeddedChannel regular = connect(connections);
        List<EmbeddedChannel> silent = new ArrayList<>();
        while (silent.size() < 100) {
            silent.add(connect(connections));
            answer(send(regular, GET));
            assertThat(silent.stream().filter(ConnectionTest::isOpen).count()).isLessThanOrEqualTo(14);
        }
        assertThat(Stream.of(busy, regular, silent.getLast()).map(ConnectionTest::isOpen))
                .containsOnly(true);
        assertThat(isOpen(silent.getFirst())).isFalse();
    }

    @Test
    void aNewConnectionIsLetInWhenAllOthersAreBusy() {
        Connections connections = new Connections(new HttpLimits(LONG, LONG, 4));
        List<EmbeddedChannel> busy =
                Stream.generate(() -> send(connect(connections), GET)).limit(8).toList();
        assertThat(busy.stream().map(ConnectionTest::isOpen)).containsOnly(true);
    }

    @Test
    void pastTheLimitOnUnreadAnswersTheOldestReaderIsCutOff() {
        Connections connections = new Connections(new HttpLimits(LONG, LONG, 100));
        List<EmbeddedChannel> stalled = Stream.generate(() -> answer(send(connect(connections), GET)))
                .limit(3)
                .toList();
        stalled.forEach(channel -> connections.countUnread(
                channel.pipeline().get(Connection.class), Runtime.getRuntime().maxMemory() / 20));
        assertThat(stalled.stream().map(ConnectionTest::isOpen)).containsExactly(false, true, true);
    }

    private static EmbeddedChannel connect(Connections connections) {
        EmbeddedChannel channel = new EmbeddedChannel(new HttpRequestDecoder(), new HttpResponseEncoder());
        connections.accept(channel);
        return channel;
    }

    private static EmbeddedChannel send(EmbeddedChannel channel, String requests) {
        channel.writeInbound(Unpooled.wrappedBuffer(text(requests)));
        return channel;
    }

    private static EmbeddedChannel answer(EmbeddedChannel channel) {
        var _ = channel.writeAndFlush(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK));
        channel.runPendingTasks();
        channel.releaseOutbound();
        return channel;
    }

    private static void setWritable(EmbeddedChannel channel, boolean isWritable) {
        channel.unsafe().outboundBuffer().setUserDefinedWritability(1, isWritable);
        channel.runPendingTasks();
    }

    private static long requestsBegun(EmbeddedChannel channel) {
        return channel.inboundMessages().stream()
                .filter(HttpRequest.class::isInstance)
                .count();
    }

    private static boolean isOpen(EmbeddedChannel channel) {
        channel.runPendingTasks();
        return channel.isOpen();
    }
}
