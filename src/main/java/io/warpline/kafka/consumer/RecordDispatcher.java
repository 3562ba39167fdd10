package io.warpline.kafka.consumer;

import static java.util.Objects.requireNonNull;

import io.warpline.kafka.record.JobRecord;
import io.warpline.problem.Backoff;
import io.warpline.service.admission.CrashIsolation;
import io.warpline.service.background.BackgroundJob;
import io.warpline.service.background.ConsumedJobs;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One consumer's records, from their poll until they are answered. Its thread starts each on a virtual thread, and runs suspects itself. */
final class RecordDispatcher {
    private static final Logger LOG = Logger.getLogger(RecordDispatcher.class);

    private final Poller poller;
    private final BlockingQueue<Fetched> inbox;
    private final Throttle throttle;
    private final ConsumedJobs jobs;
    private final JobsTopic.Answerer answerer;
    private final Semaphore places;

    RecordDispatcher(
            Poller poller,
            BlockingQueue<Fetched> inbox,
            Throttle throttle,
            ConsumedJobs jobs,
            JobsTopic.Answerer answerer) {
        this.poller = poller;
        this.inbox = inbox;
        this.throttle = throttle;
        this.jobs = jobs;
        this.answerer = answerer;
        this.places = new Semaphore(jobs.maxJobs());
    }

    boolean isIdle() {
        return places.availablePermits() == jobs.maxJobs();
    }

    void run() {
        try {
            while (!poller.isOver()) {
                if (inbox.isEmpty() || !inbox.element().beginsWithSuspect()) {
                    throttle.halt(jobs.isEnding());
                }
                Fetched fetched = inbox.poll(1, TimeUnit.SECONDS);
                if (fetched != null) {
                    fetched.records().forEach(record -> start(fetched, record));
                }
            }
        } catch (InterruptedException | RuntimeException | OutOfMemoryError e) {
            poller.abort(e);
        }
    }

    private void start(Fetched fetched, ConsumerRecord<byte[], byte[]> record) {
        PartitionState state = fetched.state();
        long offset = record.offset();
        if (state.isSuspect(offset)) {
            runAlone(fetched, record);
        } else if (retryUntil(
                state, () -> state.covers(offset) || (poller.committer.commit() && state.covers(offset)))) {
            places.acquireUninterruptibly();
            Thread.startVirtualThread(() -> answer(fetched, record, BackgroundJob::run));
        } else {
            drop(record);
        }
    }

    /** The consumer is paused meanwhile, so that the commit before each suspect need not wait for a poll. */
    private void runAlone(Fetched fetched, ConsumerRecord<byte[], byte[]> record) {
        PartitionState state = fetched.state();
        long offset = record.offset();
        AtomicReference<CrashIsolation.@Nullable Turn> turn = new AtomicReference<>();
        throttle.halt(true);
        // The place comes first, since the jobs that hold the others cannot end during a turn.
        places.acquireUninterruptibly();
        if (retryUntil(state, () -> {
            turn.set(state.frontier() == offset ? takeTurn(state) : null);
            return turn.get() != null;
        })) {
            try (CrashIsolation.Turn taken = requireNonNull(turn.get())) {
                answer(fetched, record, job -> {
                    try {
                        return job.runAlone(taken, state.crashesAt(offset));
                    } finally {
                        if (!jobs.isEnding()) {
                            state.setAlone(false);
                        }
                    }
                });
            }
        } else {
            drop(record);
            places.release();
        }
    }

    /** Null unless no other job runs, and the broker has on record that the first unanswered one does. */
    private CrashIsolation.@Nullable Turn takeTurn(PartitionState state) {
        CrashIsolation.Turn turn = jobs.isolation().awaitTurn().orElse(null);
        if (turn == null) {
            return null;
        }
        state.setAlone(true);
        if (poller.committer.commit() && !state.hasEnded()) {
            return turn;
        }
        state.setAlone(false);
        turn.close();
        return null;
    }

    private void answer(
            Fetched fetched, ConsumerRecord<byte[], byte[]> consumed, Function<BackgroundJob, BackgroundJob.End> run) {
        PartitionState state = fetched.state();
        try {
            JobRecord record = new JobRecord(consumed, state.idOf(consumed.offset()), fetched.refusal());
            try (BackgroundJob job = jobs.open(
                    record.label(),
                    record::jobHeaders,
                    record.encoding(),
                    record.body(),
                    fetched.consumedAt(),
                    record.trace())) {
                answerer.deliver(record, job, run.apply(job));
            }
            state.answered(consumed.offset());
        } catch (CancellationException stopping) {
            LOG.debugf("Offset %d of %s is left to another process", consumed.offset(), state.partition);
        } catch (RuntimeException | OutOfMemoryError e) {
            poller.abort(e);
        } finally {
            drop(consumed);
            places.release();
        }
    }

    private void drop(ConsumerRecord<byte[], byte[]> record) {
        throttle.add(-JobRecord.sizeOf(record));
    }

    /** Tries until the step succeeds. Returns false once the partition's records are no longer to be started here. */
    private boolean retryUntil(PartitionState state, BooleanSupplier step) {
        for (Backoff backoff = new Backoff(); !poller.isOver() && !state.hasEnded(); backoff.pause()) {
            if (jobs.isEnding()) {
                throttle.halt(true);
                return false;
            }
            if (step.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }
}
