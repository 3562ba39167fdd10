package io.warpline.kafka.replay;

import io.warpline.kafka.client.Sender;
import io.warpline.kafka.record.DeadLetter;
import io.warpline.kafka.record.JobRecord;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** One request's replay. A letter goes on record as replayed only once the jobs topic has it, so a failure can repeat one but lose none. */
final class Replay {
    /** Letters are sent in batches of up to this many and this size, and then put on record. */
    private static final int BATCH_LETTERS = 100;

    private static final long BATCH_BYTES = 8 << 20;
    private static final Duration SEND_TIMEOUT = Duration.ofSeconds(15);
    private static final int MAX_SKIPPED_SHOWN = 100;

    private final LetterTopic topic;
    private final Sender sender;
    private final String jobsTopic;
    private final JobIds jobIds;

    private final List<DeadLetters.Skip> skips = new ArrayList<>();
    private int replayedCount;
    private int skippedCount;

    Replay(LetterTopic topic, Sender sender, String jobsTopic, JobIds jobIds) {
        this.topic = topic;
        this.sender = sender;
        this.jobsTopic = jobsTopic;
        this.jobIds = jobIds;
    }

    int replayedCount() {
        return replayedCount;
    }

    /** @param again whether to send those too that have been replayed */
    DeadLetters.Replayed named(Set<LetterId> ids, boolean again) {
        for (LetterId id : ids) {
            DeadLetter letter = topic.read(id).orElse(null);
            if (letter == null) {
                skip(
                        id,
                        topic.isUnsettled(id)
                                ? "It cannot be read until a transaction in its partition has ended. Try again shortly."
                                : "There is no such dead letter. The topic's retention may have removed it.");
                continue;
            }
            if (letter.isOfStream()) {
                skip(
                        id,
                        "It holds a stream's record, and no job. To run it again, write it to the stream's source topic.");
                continue;
            }
            ReplayLog log = topic.logOf(id.partition());
            if (!again && log.isReplayed(id.offset(), letter.code())) {
                skip(id, "It has been replayed. Add again=true to replay it once more.");
                continue;
            }
            if (log.isFull() && log.isDue(id.offset(), letter.code())) {
                skip(id, "No more single replays can be remembered. Replay the waiting letters by code, or all.");
            } else if (isWhole(letter) && isTaken(letter, send(letter).join())) {
                log.addReplayed(id.offset(), letter.code());
                topic.save(id.partition(), log);
            }
        }
        return outcome(null);
    }

    /** @param ends for each partition, where to stop */
    DeadLetters.Replayed waiting(Set<String> codes, int limit, List<Long> ends) {
        for (int partition = 0; partition < ends.size(); partition++) {
            long end = ends.get(partition);
            topic.seek(partition, topic.logOf(partition).firstDue(codes));
            while (topic.position() < end) {
                if (replayedCount >= limit || topic.isOutOfTime()) {
                    return outcome(ends);
                }
                replayBatch(partition, codes, Math.min(BATCH_LETTERS, limit - replayedCount), end);
            }
        }
        return outcome(null);
    }

    private void replayBatch(int partition, Set<String> codes, int maxLetters, long end) {
        List<DeadLetter> batch = readBatch(codes, maxLetters, end);
        // It is read for each batch, since another replica may be replaying too.
        ReplayLog log = topic.logOf(partition);
        if (log.hasTooManyRefusals()) {
            throw Problem.of(
                    Code.CONFLICT,
                    "After %d replays, the topic %s has refused too many letters. Raise its max.message.bytes, and replay those by their ids.",
                    replayedCount,
                    jobsTopic);
        }
        List<DeadLetter> due = batch.stream()
                .filter(letter -> log.isDue(letter.record.offset(), letter.code()) && isWhole(letter))
                .toList();
        List<CompletableFuture<Sender.Verdict>> verdicts =
                due.stream().map(this::send).toList();
        long reached = topic.position();
        KafkaException failure = null;
        for (int index = 0; index < due.size(); index++) {
            DeadLetter letter = due.get(index);
            long offset = letter.record.offset();
            try {
                if (isTaken(letter, verdicts.get(index).join())) {
                    log.addReplayed(offset, letter.code());
                } else if (offset < reached) {
                    log.addRefused(offset);
                }
            } catch (KafkaException e) {
                failure = e;
                reached = Math.min(reached, offset);
            }
        }
        advance(log, codes, reached, batch);
        topic.save(partition, log);
        if (failure != null) {
            throw failure;
        }
    }

    private List<DeadLetter> readBatch(Set<String> codes, int maxLetters, long end) {
        List<DeadLetter> batch = new ArrayList<>();
        long sizeBytes = 0;
        do {
            DeadLetter letter = topic.next(end).orElse(null);
            if (letter != null && !letter.isOfStream() && letter.hasCodeIn(codes)) {
                batch.add(letter);
                sizeBytes += JobRecord.sizeOf(letter.record);
            }
        } while (topic.position() < end
                && batch.size() < maxLetters
                && sizeBytes < BATCH_BYTES
                && !topic.isOutOfTime());
        return batch;
    }

    private static void advance(ReplayLog log, Set<String> codes, long reached, List<DeadLetter> batch) {
        log.advance(
                codes,
                reached,
                batch.stream()
                        .map(letter -> letter.record.offset())
                        .filter(offset -> offset < reached)
                        .toList());
    }

    private CompletableFuture<Sender.Verdict> send(DeadLetter letter) {
        ProducerRecord<byte[], byte[]> record = letter.replayOn(jobsTopic, jobIds.of(letter));
        return CompletableFuture.supplyAsync(() -> sender.offerCopy(record), Thread::startVirtualThread)
                .exceptionally(failure -> new Sender.TopicRefused("The service could not send it: " + failure))
                .completeOnTimeout(
                        new Sender.TopicRefused("It has not answered, and may yet take it."),
                        SEND_TIMEOUT.toNanos(),
                        TimeUnit.NANOSECONDS);
    }

    private boolean isWhole(DeadLetter letter) {
        if (!letter.isWhole()) {
            skip(LetterId.of(letter), "The job was too large to be copied, so the letter holds only its problem.");
        }
        return letter.isWhole();
    }

    /** Throws if the next letter would fare no better. */
    private boolean isTaken(DeadLetter letter, Sender.Verdict verdict) {
        switch (verdict) {
            case Sender.Acknowledged() -> replayedCount++;
            case Sender.RecordRefused(String reason) ->
                skip(LetterId.of(letter), "The jobs topic refuses it. " + reason);
            case Sender.TopicRefused(String reason) ->
                throw new KafkaException(
                        "The topic " + jobsTopic + " did not take " + LetterId.of(letter) + ". " + reason);
        }
        return verdict instanceof Sender.Acknowledged;
    }

    private void skip(LetterId id, String reason) {
        if (skippedCount++ < MAX_SKIPPED_SHOWN) {
            skips.add(new DeadLetters.Skip(id.toString(), reason));
        }
    }

    private DeadLetters.Replayed outcome(@Nullable List<Long> unreachedEnds) {
        return new DeadLetters.Replayed(replayedCount, skippedCount, skips, unreachedEnds);
    }
}
