package io.warpline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.warpline.engine.schedule.Failures;
import io.warpline.kafka.client.Sender;
import io.warpline.kafka.consumer.JobsTopic;
import io.warpline.kafka.record.DeadLetter;
import io.warpline.kafka.record.JobRecord;
import io.warpline.kafka.record.Reply;
import io.warpline.problem.Backoff;
import io.warpline.problem.Problem;
import io.warpline.service.background.BackgroundJob;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Gets each record its result, and a failed one its dead letter. Whatever the broker refuses is sent again in a form that asks less. */
final class Replies implements JobsTopic.Answerer {
    private static final Logger LOG = Logger.getLogger(Replies.class);

    private final KafkaOptions options;
    private final Sender sender;
    private final Supplier<String> replica;
    private final Counter refusedDeadLetters;
    private final Counter refusedReplies;

    /** @param replica gives this process's host and port */
    Replies(KafkaOptions options, Sender sender, Supplier<String> replica, MeterRegistry registry) {
        this.options = options;
        this.sender = sender;
        this.replica = replica;
        this.refusedDeadLetters = Counter.builder("warpline.kafka.dead.letters.refused")
                .description("Records of failed jobs that the dead-letter topic would not take")
                .register(registry);
        this.refusedReplies = Counter.builder("warpline.kafka.replies.refused")
                .description("Results that went to the results topic, since their reply topic would not take them")
                .register(registry);
    }

    @Override
    public void deliver(JobRecord record, BackgroundJob job, BackgroundJob.End end) {
        switch (end) {
            case BackgroundJob.Succeeded succeeded -> deliverOutputs(record, job, succeeded);
            case BackgroundJob.Failed(Problem problem) -> {
                sendSomehow(record, Reply.of(problem));
                sendDeadLetter(record, problem);
                job.count(end);
            }
            case BackgroundJob.Abandoned() -> throw new CancellationException();
        }
    }

    private void deliverOutputs(JobRecord record, BackgroundJob job, BackgroundJob.Succeeded end) {
        try {
            if (!Reply.ofOutputs(end, options.maxResultBytes())
                    .map(reply -> send(record, reply))
                    .orElse(false)) {
                sendSomehow(
                        record,
                        Reply.ofKept(
                                end.answer(),
                                job.keep(record.id, end).orElseThrow(CancellationException::new),
                                replica.get()));
            }
        } catch (CancellationException e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError e) {
            deliver(record, job, new BackgroundJob.Failed(Failures.problemOf(e)));
            return;
        }
        job.count(end);
    }

    /** Returns false if the broker refuses the record. A reply topic that cannot be used gives way to the usual one. */
    private boolean send(JobRecord record, Reply reply) {
        List<Header> headers = headersOf(record, record.label(), reply);
        headers.addAll(record.passedOn());
        byte[] key = record.record.key();
        try {
            JobRecord.Address address =
                    record.replyAddress(options::allowsRepliesOn).orElse(null);
            if (address != null) {
                Sender.Verdict verdict = sender.send(
                        new ProducerRecord<>(address.topic(), address.partition(), key, reply.value(), headers));
                if (!(verdict instanceof Sender.TopicRefused(String reason))) {
                    return verdict instanceof Sender.Acknowledged;
                }
                refusedReplies.increment();
                headers.add(Reply.header(
                        "reply-error", "The reply topic " + address.topic() + " did not take the result. " + reason));
            }
        } catch (Problem problem) {
            headers.add(Reply.header("reply-error", problem.detail()));
        }
        return sendToResults(key, reply, headers);
    }

    /** For a short reply. If it is refused, the job's own headers or its key are too large, or a compacted topic needs a key. */
    private void sendSomehow(JobRecord record, Reply reply) {
        if (send(record, reply)) {
            return;
        }
        List<Header> headers = headersOf(record, record.id, reply);
        headers.add(Reply.header("reply-error", "The broker refused the result with the job's own key and headers."));
        if (!sendToResults(record.record.key(), reply, headers)) {
            for (Backoff backoff = new Backoff();
                    !sendToResults(record.id.getBytes(UTF_8), reply, headers);
                    backoff.pause()) {
                sender.report("The topic " + options.resultsTopic() + " refuses even the shortest result.");
            }
        }
    }

    private boolean sendToResults(byte @Nullable [] key, Reply reply, List<Header> headers) {
        return sender.sendRetrying(new ProducerRecord<>(options.resultsTopic(), null, key, reply.value(), headers));
    }

    /** The client has the problem already, so a topic that refuses the copy must not hold up other jobs. */
    private void sendDeadLetter(JobRecord job, Problem problem) {
        String topic = options.deadLettersTopic();
        Sender.Verdict verdict = sender.sendCopy(DeadLetter.of(topic, job, problem));
        if (verdict instanceof Sender.RecordRefused && job.isWhole()) {
            verdict = sender.sendCopy(DeadLetter.withoutNotes(topic, job));
        }
        switch (verdict) {
            case Sender.Acknowledged() -> {}
            case Sender.RecordRefused(String reason) -> {
                reportRefusal(job, reason);
                var _ = sender.send(DeadLetter.notesAlone(topic, job, problem));
            }
            case Sender.TopicRefused(String reason) -> reportRefusal(job, reason);
        }
    }

    private void reportRefusal(JobRecord job, String reason) {
        refusedDeadLetters.increment();
        LOG.warnf(
                "The topic %s refuses the record at offset %d of %s-%d. %s",
                options.deadLettersTopic(), job.record.offset(), job.record.topic(), job.record.partition(), reason);
    }

    private static List<Header> headersOf(JobRecord record, String id, Reply reply) {
        List<Header> headers = new ArrayList<>(16);
        headers.add(Reply.header("job-id", id));
        headers.addAll(reply.headers());
        headers.addAll(record.origin().headers());
        return headers;
    }
}
