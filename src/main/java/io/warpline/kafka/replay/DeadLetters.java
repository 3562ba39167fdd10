package io.warpline.kafka.replay;

import io.warpline.kafka.client.ClientSettings;
import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.client.Sender;
import io.warpline.kafka.record.DeadLetter;
import io.warpline.problem.Causes;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Lists and replays the dead letters. Each call blocks, or throws a {@link Problem}. An empty set of codes stands for all. */
public final class DeadLetters {
    private static final Logger LOG = Logger.getLogger(DeadLetters.class);

    /** Each has a client of its own, and may hold a large record twice. */
    private static final int MAX_REQUESTS = 3;

    /** Some letters, and where the next page begins if there may be one. */
    public record Page(List<LetterEntry> entries, @Nullable LetterId next) {}

    public record Skip(String id, String reason) {}

    /**
     * What one request has replayed.
     *
     * @param skips the first of those that were skipped
     * @param until what to go on with, if letters may be left
     */
    public record Replayed(
            int replayed,
            int skipped,
            List<Skip> skips,
            @Nullable List<Long> until) {}

    public final String topicName;
    private final String jobsTopic;
    private final String tenant;
    private final ClientSettings settings;
    private final Cluster cluster;
    private final Sender sender;
    private final Semaphore requests = new Semaphore(MAX_REQUESTS);
    private final Semaphore replays = new Semaphore(1);

    /** @param tenant that of the jobs, who must not learn of the letters of other tenants' streams */
    public DeadLetters(
            String topicName,
            String jobsTopic,
            String tenant,
            ClientSettings settings,
            Cluster cluster,
            Sender sender) {
        this.topicName = topicName;
        this.jobsTopic = jobsTopic;
        this.tenant = tenant;
        this.settings = settings;
        this.cluster = cluster;
        this.sender = sender;
    }

    /** Partition by partition, the oldest first. Empty if the topic does not exist. */
    public Optional<Page> list(Set<String> codes, Set<LetterState> states, LetterId from, int limit) {
        return withTopic(topic -> pageOf(topic, codes, states, from, limit));
    }

    /** Replays these letters. Those that have been replayed are skipped, unless {@code again}. */
    public Replayed replay(Set<LetterId> ids, boolean again) {
        return replay((_, replay) -> replay.named(ids, again));
    }

    /**
     * Replays the letters that are waiting.
     *
     * @param until from the call before, so that the letters of jobs that fail again are not chased for ever
     */
    public Replayed replay(Set<String> codes, int limit, @Nullable List<Long> until) {
        return replay((topic, replay) -> replay.waiting(
                codes,
                limit,
                IntStream.range(0, Math.min(topic.partitionCount(), until == null ? Integer.MAX_VALUE : until.size()))
                        .mapToObj(partition ->
                                Math.min(topic.endOf(partition), until == null ? Long.MAX_VALUE : until.get(partition)))
                        .toList()));
    }

    private Page pageOf(LetterTopic topic, Set<String> codes, Set<LetterState> states, LetterId from, int limit) {
        JobIds jobIds = new JobIds(cluster, jobsTopic);
        List<LetterEntry> entries = new ArrayList<>();
        for (int partition = from.partition(); partition < topic.partitionCount(); partition++) {
            ReplayLog log = topic.logOf(partition);
            long first = states.equals(Set.of(LetterState.WAITING)) ? log.firstWaiting(codes) : 0;
            long end = topic.endOf(partition);
            topic.seek(partition, Math.max(first, partition == from.partition() ? from.offset() : 0));
            while (topic.position() < end) {
                if (entries.size() == limit || topic.isOutOfTime()) {
                    return new Page(entries, new LetterId(partition, topic.position()));
                }
                topic.next(end)
                        .filter(letter -> letter.hasCodeIn(codes) && states.contains(stateOf(letter, log)))
                        .ifPresent(
                                letter -> entries.add(LetterEntry.of(letter, stateOf(letter, log), jobIds.of(letter))));
            }
        }
        return new Page(entries, null);
    }

    private static LetterState stateOf(DeadLetter letter, ReplayLog log) {
        if (letter.isOfStream()) {
            return LetterState.STREAM;
        }
        if (!letter.isWhole()) {
            return LetterState.INCOMPLETE;
        }
        return log.isReplayed(letter.record.offset(), letter.code()) ? LetterState.REPLAYED : LetterState.WAITING;
    }

    private Replayed replay(BiFunction<LetterTopic, Replay, Replayed> work) {
        if (!replays.tryAcquire()) {
            throw Problem.of(Code.CONFLICT, "Another replay is under way. Try again when it has ended.");
        }
        try {
            return withTopic(topic -> {
                        Replay replay = new Replay(topic, sender, jobsTopic, new JobIds(cluster, jobsTopic));
                        try {
                            // Without leave to keep the log, each request would send the same letters again.
                            topic.save(0, topic.logOf(0));
                            return work.apply(topic, replay);
                        } catch (KafkaException e) {
                            throw unavailable("The replay stopped after " + replay.replayedCount() + " letters.", e);
                        } finally {
                            LOG.infof("Replayed %d dead letters of %s.", replay.replayedCount(), topicName);
                        }
                    })
                    .orElseThrow(() -> Problem.of(
                            Code.NOT_FOUND, "The topic %s does not exist, so there is nothing to replay.", topicName));
        } finally {
            replays.release();
        }
    }

    private <T> Optional<T> withTopic(Function<LetterTopic, T> work) {
        if (!requests.tryAcquire()) {
            throw Problem.of(
                    Code.OVERLOADED, "%d requests are reading the dead letters. Try again shortly.", MAX_REQUESTS);
        }
        try {
            return describe().map(description -> {
                try (LetterTopic topic = new LetterTopic(
                        cluster, settings.group() + ".replays", description, tenant, settings.reader("dead-letters"))) {
                    return work.apply(topic);
                }
            });
        } catch (KafkaException e) {
            throw unavailable("The dead letters cannot be read from Kafka.", e);
        } finally {
            requests.release();
        }
    }

    private Optional<TopicDescription> describe() {
        try {
            return Optional.of(cluster.describe(topicName));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    private static Problem unavailable(String what, KafkaException cause) {
        return Problem.of(Code.UNAVAILABLE, "%s %s", what, Causes.reasonOf(cause));
    }
}
