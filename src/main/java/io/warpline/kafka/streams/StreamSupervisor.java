package io.warpline.kafka.streams;

import io.warpline.problem.Backoff;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.problem.RepeatFilter;
import io.warpline.service.registry.SavedStream;
import io.warpline.service.registry.StreamRegistry;
import io.warpline.service.streams.StreamStatus;
import io.warpline.service.streams.Streams;
import io.warpline.store.StreamRows;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.jboss.logging.Logger;

/** Keeps a {@link StreamRunner} for each saved stream, and removes from Kafka what deleted ones have left there. */
public final class StreamSupervisor {
    private static final Logger LOG = Logger.getLogger(StreamSupervisor.class);
    private static final RepeatFilter REPEATS = new RepeatFilter();

    /** How soon it runs a stream that another replica has saved. */
    private static final Duration FOLLOW_PERIOD = Duration.ofMillis(200);

    /** Also how long after a deletion that begins, by when the replicas have left the group. */
    private static final Duration CLEAR_PERIOD = Duration.ofSeconds(3);

    private final StreamContext context;
    private final StreamRegistry registry;
    private final Map<StreamRows.Key, StreamRunner> runners = new ConcurrentHashMap<>();

    private StreamSupervisor(StreamContext context) {
        this.context = context;
        this.registry = context.streams().registry();
    }

    /** Nothing here holds up the start of the service. */
    public static StreamSupervisor start(StreamContext context) {
        StreamSupervisor supervisor = new StreamSupervisor(context);
        supervisor.repeat("stream-follower", FOLLOW_PERIOD, supervisor::follow);
        supervisor.repeat("stream-cleaner", CLEAR_PERIOD, supervisor::clearDeleted);
        return supervisor;
    }

    public Streams streams() {
        return context.streams();
    }

    /** Its lag and its keys are as of two seconds ago. */
    public StreamStatus statusOf(SavedStream stream) {
        return runnerOf(stream).status();
    }

    /** The same as of now, for which it asks the brokers. For a new stream, that also settles which records are "the latest". */
    public StreamStatus measure(SavedStream stream) {
        StreamRunner runner = runnerOf(stream);
        runner.measure();
        return runner.status();
    }

    /** Waits for the streams to commit their last batches and leave their groups, which they do once the service is stopping. */
    public void awaitStop(Duration patience) {
        Backoff.await(patience, () -> runners.values().stream().noneMatch(StreamRunner::isAlive));
    }

    private StreamRunner runnerOf(SavedStream stream) {
        if (!runners.containsKey(stream.key())) {
            follow();
        }
        return Optional.ofNullable(runners.get(stream.key()))
                .orElseThrow(() -> Problem.of(
                        Code.NOT_FOUND,
                        "The stream '%s' has just been deleted.",
                        stream.key().name()));
    }

    private synchronized void follow() {
        Set<StreamRows.Key> saved =
                registry.all().stream().map(SavedStream::key).collect(Collectors.toSet());
        for (StreamRunner runner : List.copyOf(runners.values())) {
            if (!saved.remove(runner.key)) {
                runners.remove(runner.key);
                runner.stopWatching();
            }
        }
        for (StreamRows.Key key : saved) {
            StreamRunner runner = new StreamRunner(context, key);
            runners.put(key, runner);
            runner.start();
        }
    }

    /** The brokers refuse to delete a group that has members, so the changelog of a stream that some replica still runs stays. */
    private void clearDeleted() {
        if (!context.cluster().isReachable()) {
            return;
        }
        for (StreamRows.Key key : registry.uncleared(CLEAR_PERIOD)) {
            try {
                context.cluster().deleteGroup(context.names().groupOf(key));
                context.cluster().deleteTopic(context.names().changelogOf(key));
                registry.markCleared(key);
            } catch (GroupNotEmptyException e) {
                LOG.debug("A replica has yet to leave the group", e);
            } catch (KafkaException e) {
                if (REPEATS.isNew(e.getClass().getName())) {
                    LOG.warnf(
                            "The group and the changelog of the deleted stream '%s' cannot be removed yet. %s",
                            key.name(), e.getMessage());
                }
                return;
            }
        }
    }

    private void repeat(String name, Duration period, Runnable task) {
        Thread.ofPlatform().daemon().name(name).start(() -> {
            while (!context.streams().isEnding()) {
                try {
                    task.run();
                } catch (Problem e) {
                    LOG.debug("The store reports its own outage", e);
                } catch (RuntimeException | OutOfMemoryError e) {
                    LOG.error("Streams could not be looked after", e);
                }
                LockSupport.parkNanos(period.toNanos());
            }
        });
    }
}
