package io.warpline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Counter;
import io.warpline.engine.Failures;
import io.warpline.problem.Problem;
import io.warpline.service.BackgroundJob;
import io.warpline.service.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Gets each record its result, and a failed one its dead letter. Whatever the broker refuses is sent again in a form that asks less. */
final class Replies {
    private static final Logger LOG = Logger.getLogger(Replies.class);

    private final KafkaOptions options;
    private final Sender results;
    private final Sender deadLetters;
    private final Counter undeliveredDeadLetters;

    Replies(KafkaOptions options, Sender results, Sender deadLetters, Counter undeliveredDeadLetters) {
        this.options = options;
        this.results = results;
        this.deadLetters = deadLetters;
        this.undeliveredDeadLetters = undeliveredDeadLetters;
    }

    /**
     * Returns when the broker has acknowledged everything.
     *
     * @throws CancellationException if the record is left for another process
     */
    void deliver(JobRecord record, BackgroundJob job, BackgroundJob.End end) {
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
                        Reply.ofKept(end.answer(), job.keep(record.id, end).orElseThrow(CancellationException::new)));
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
            JobRecord.Address address = record.replyAddress(options).orElse(null);
            if (address != null) {
                Sender.Verdict verdict = results.send(
                        new ProducerRecord<>(address.topic(), address.partition(), key, reply.value(), headers), false);
                if (verdict != Sender.Verdict.TOPIC_REFUSED) {
                    return verdict == Sender.Verdict.ACKNOWLEDGED;
                }
                headers.add(Reply.header(
                        "reply-error", "The reply topic or partition does not exist, or may not be written."));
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
                results.report("The topic " + options.resultsTopic() + " refuses even the shortest result.");
            }
        }
    }

    private boolean sendToResults(byte @Nullable [] key, Reply reply, List<Header> headers) {
        return results.send(new ProducerRecord<>(options.resultsTopic(), null, key, reply.value(), headers), true)
                == Sender.Verdict.ACKNOWLEDGED;
    }

    /** The client has the problem already, so a topic that refuses the copy must not hold up other jobs. */
    private void sendDeadLetter(JobRecord job, Problem problem) {
        ConsumerRecord<byte[], byte[]> record = job.record;
        List<Header> own = List.of(record.headers().toArray());
        List<Header> notes = new ArrayList<>(Reply.sourceOf(record));
        notes.add(Reply.header("code", problem.code().label()));
        Set<String> noted = notes.stream().map(Header::key).collect(Collectors.toSet());
        List<Header> both = Stream.concat(own.stream().filter(header -> !noted.contains(header.key())), notes.stream())
                .toList();
        // A record that only just fitted its topic has no room for the notes, nor for what compression adds to noise.
        for (var way : List.of(Map.entry(deadLetters, both), Map.entry(results, own), Map.entry(deadLetters, own))) {
            Sender.Verdict verdict = way.getKey()
                    .send(
                            new ProducerRecord<>(
                                    options.deadLettersTopic(), null, record.key(), record.value(), way.getValue()),
                            false);
            if (verdict == Sender.Verdict.ACKNOWLEDGED) {
                return;
            }
            if (verdict == Sender.Verdict.TOPIC_REFUSED) {
                break;
            }
        }
        undeliveredDeadLetters.increment();
        LOG.warnf(
                "The topic %s refuses the record at offset %d of %s-%d. It is missing, may not be written, or takes only smaller records.",
                options.deadLettersTopic(), record.offset(), record.topic(), record.partition());
    }

    private static List<Header> headersOf(JobRecord record, String id, Reply reply) {
        List<Header> headers = new ArrayList<>(16);
        headers.add(Reply.header("job-id", id));
        headers.addAll(reply.headers());
        headers.addAll(Reply.sourceOf(record.record));
        return headers;
    }
}
