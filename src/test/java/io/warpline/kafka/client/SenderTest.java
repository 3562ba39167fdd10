package io.warpline.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.problem.Outage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.junit.jupiter.api.Test;

/** What one broker cannot show: some records fail while others pass. */
class SenderTest {
    private static final ProducerRecord<byte[], byte[]> UNLUCKY = new ProducerRecord<>("topic", new byte[1]);
    private static final ProducerRecord<byte[], byte[]> LUCKY = new ProducerRecord<>("topic", new byte[2]);

    private final Outage outage = new Outage("results");
    private final AtomicInteger failures = new AtomicInteger();
    private volatile boolean isMended;

    private final Sender sender = new Sender(
            _ -> new MockProducer<>() {
                @Override
                public synchronized Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
                    if (record.equals(LUCKY) || isMended) {
                        return CompletableFuture.completedFuture(null);
                    }
                    failures.incrementAndGet();
                    return CompletableFuture.failedFuture(new NotEnoughReplicasException("Too few replicas."));
                }
            },
            new Cluster(() -> {
                throw new KafkaException("No broker answers.");
            }),
            outage,
            () -> false);

    @Test
    void anOutageLastsWhileAnyResultIsFailing() {
        CompletableFuture<Boolean> unlucky =
                CompletableFuture.supplyAsync(() -> sender.sendRetrying(UNLUCKY), Thread::startVirtualThread);
        await().until(() -> outage.cause() != null);
        assertThat(sender.sendRetrying(LUCKY)).isTrue();
        assertThat(outage.cause()).contains("Too few replicas");
        isMended = true;
        assertThat(unlucky.join()).isTrue();
        assertThat(outage.cause()).isNull();
    }

    @Test
    void aDeadLetterIsNotGivenUpWhileTheBrokersAreDown() {
        CompletableFuture<Sender.Verdict> verdict =
                CompletableFuture.supplyAsync(() -> sender.sendCopy(UNLUCKY), Thread::startVirtualThread);
        await().until(() -> failures.get() > 4 || verdict.isDone());
        isMended = true;
        assertThat(verdict.join()).isEqualTo(new Sender.Acknowledged());
    }
}
