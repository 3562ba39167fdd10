package io.warpline.kafka.consumer;

import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.record.JobRecord;
import io.warpline.problem.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's loop, on the connector's polling thread. The connector's own loop hides a failed poll and tries again, although
 * that poll may have moved past records that it never returned.
 *
 * <p>An offset means something only in one topic, so a consumer serves the topic that it first finds under the name. It ends, and
 * hands on nothing more, once the name is another topic's.
 */
final class Poller {
    private static final Logger LOG = Logger.getLogger(Poller.class);

    /** A commit waits for the poll that is under way. */
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);

    private static final Duration PAUSED_POLL_TIMEOUT = Duration.ofMillis(2);
    private static final Duration OPENING_PERIOD = Duration.ofSeconds(1);

    /** The client reports a refusal only on some polls, so a failure is over once it has not come again for so long. */
    private static final Duration FAILURE_MEMORY = Duration.ofSeconds(5);

    /** How many offsets are read singly after a poll that ran out of heap. One more such poll extends the stretch. */
    private static final int BULKY_STRETCH = 10_000;

    private record Failure(KafkaException cause, long atNanos) {}

    final Committer committer = new Committer();
    final Partitions partitions;

    private final Consumer<byte[], byte[]> consumer;
    private final String topic;
    private final Cluster cluster;
    private final PollWatch watch;
    private final BulkyReader bulkyReader;
    private final Handover handover;
    private final Throttle throttle;
    private final BlockingQueue<Fetched> inbox;

    private volatile @Nullable String topicId;
    private volatile @Nullable Failure failure;
    private volatile boolean isOver;
    private volatile boolean leavesSuspects;
    private long nextOpeningNanos = System.nanoTime();

    Poller(
            Consumer<byte[], byte[]> consumer,
            JobsTopic source,
            PollWatch watch,
            Throttle throttle,
            BlockingQueue<Fetched> inbox) {
        this.consumer = consumer;
        this.topic = source.name;
        this.cluster = source.cluster;
        this.handover = source.handover;
        this.watch = watch;
        this.bulkyReader = new BulkyReader(watch.installIn(source.settings.reader("bulky-jobs")));
        this.throttle = throttle;
        this.inbox = inbox;
        this.partitions = new Partitions(consumer, source);
    }

    boolean isOver() {
        return isOver;
    }

    /** Makes the loop commit, and end. */
    void finish() {
        isOver = true;
    }

    /** Makes the loop end. Whatever is unanswered comes again to the next consumer, as a suspect. */
    void abort(Throwable cause) {
        if (!isOver) {
            failure = new Failure(new KafkaException(cause), System.nanoTime());
            leavesSuspects = true;
            isOver = true;
            LOG.error("The Kafka consumer has failed, and will be opened again", cause);
        }
    }

    /** Why no progress is being made, if that is so. */
    Optional<KafkaException> failure() {
        return Optional.ofNullable(failure)
                .filter(last -> System.nanoTime() - last.atNanos() < FAILURE_MEMORY.toNanos())
                .map(Failure::cause);
    }

    /** For another thread's look at the topic, since a paused consumer gets no new metadata. */
    void notice(TopicDescription description) {
        if (!Cluster.idOf(description).equals(topicId)) {
            watch.raiseDoubt();
        }
    }

    void run() {
        try (bulkyReader) {
            consumer.subscribe(List.of(topic), partitions);
            loop();
        } catch (OutOfMemoryError e) {
            LOG.warnf("A poll of %s did not fit the heap. Its records will be read one at a time.", topic);
            partitions.states().forEach(state -> handover.markBulky(state.partition, state.next() + BULKY_STRETCH));
        } catch (RuntimeException | LinkageError e) {
            abort(e);
        } finally {
            isOver = true;
            if (leavesSuspects) {
                partitions.abandon();
            } else {
                partitions.release();
            }
        }
    }

    private void loop() {
        Backoff backoff = new Backoff();
        while (!isOver) {
            try {
                stepWithinLogs();
            } catch (FencedInstanceIdException e) {
                throw e;
            } catch (KafkaException e) {
                backoff = failure().isPresent() ? backoff : new Backoff();
                failure = new Failure(e, System.nanoTime());
                rewind();
                backoff.pause();
            }
        }
    }

    private void stepWithinLogs() {
        try {
            step();
        } catch (OffsetOutOfRangeException e) {
            rewind();
            describeSameTopic().ifPresent(description -> partitions.recover(e, description));
        }
    }

    private void step() {
        committer.commitIfDue(consumer, partitions.states());
        if (!partitions.areAllOpen() && System.nanoTime() - nextOpeningNanos >= 0) {
            describeSameTopic().ifPresent(partitions::open);
            nextOpeningNanos = System.nanoTime() + (partitions.areAllOpen() ? 0 : OPENING_PERIOD.toNanos());
        }
        boolean isPaused = throttle.shouldPause();
        List<PartitionState> bulky = new ArrayList<>();
        for (PartitionState state : partitions.states()) {
            boolean isBulky = handover.isBulky(state);
            if (isBulky) {
                bulky.add(state);
            }
            partitions.setPaused(state.partition, isPaused || isBulky);
        }
        if (bulky.isEmpty()) {
            bulkyReader.close();
        } else if (!isPaused) {
            bulkyReader.read(bulky).ifPresent(fetched -> {
                handOn(List.of(fetched));
                if (!fetched.state().hasEnded()) {
                    seekTo(fetched.state());
                }
            });
        }
        if (!isOver) {
            handOn(poll(isPaused || !bulky.isEmpty() ? PAUSED_POLL_TIMEOUT : POLL_TIMEOUT));
        }
    }

    private List<Fetched> poll(Duration timeout) {
        watch.beginPoll();
        ConsumerRecords<byte[], byte[]> poll = consumer.poll(timeout);
        List<Fetched> all = new ArrayList<>();
        poll.nextOffsets().forEach((partition, next) -> {
            List<ConsumerRecord<byte[], byte[]>> records = poll.records(partition);
            List<ConsumerRecord<byte[], byte[]>> whole = watch.hasDropped()
                    ? records.stream()
                            .takeWhile(record -> !PollWatch.isDropped(record))
                            .toList()
                    : records;
            long position = next.offset();
            if (whole.size() < records.size()) {
                handover.markBulky(partition, position);
                position = records.get(whole.size()).offset();
                consumer.seek(partition, position);
            }
            all.add(new Fetched(partitions.stateOf(partition), whole, position, null));
        });
        return all;
    }

    private void handOn(List<Fetched> all) {
        if (isOver
                || (topicId != null && watch.takeDoubt() && describeSameTopic().isEmpty())) {
            return;
        }
        for (Fetched fetched : all) {
            long[] offsets =
                    fetched.records().stream().mapToLong(ConsumerRecord::offset).toArray();
            fetched.state().receive(offsets, fetched.position());
            if (offsets.length > 0) {
                throttle.add(
                        fetched.records().stream().mapToLong(JobRecord::sizeOf).sum());
                inbox.add(fetched);
            }
        }
    }

    /** Empty, and the loop is over, if the name is now another topic's. */
    private Optional<TopicDescription> describeSameTopic() {
        TopicDescription description = cluster.describe(topic);
        if (topicId == null) {
            topicId = Cluster.idOf(description);
        } else if (!Cluster.idOf(description).equals(topicId)) {
            LOG.warnf("The topic %s was deleted and made again. The new one is read from its start.", topic);
            handover.wasTopicRemade = true;
            partitions.abandon();
            isOver = true;
            return Optional.empty();
        }
        return Optional.of(description);
    }

    /** A step that failed may have moved past records that it did not hand on, or have left a doubt unsettled. */
    private void rewind() {
        watch.raiseDoubt();
        bulkyReader.close();
        partitions.states().forEach(this::seekTo);
    }

    private void seekTo(PartitionState state) {
        consumer.seek(state.partition, state.next());
    }
}
