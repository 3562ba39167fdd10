package io.warpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The policy that picks the next batch: the most urgent task of the tenant that has been served least, and with it every
 * waiting task that can merge, up to a cap. It never holds a task back to fill a batch, so a lone job pays nothing and batches
 * grow with load.
 *
 * <p>This is start-time fair queueing (Goyal, Vin and Cheng, 1996), by time. A tenant that returns starts level with the
 * others, so it saves up nothing while away. Priorities order a tenant's own tasks, and take nothing from another's share.
 */
final class FairQueue {
    private static final class Share {
        final MergeQueue tasks = new MergeQueue();
        long served;
    }

    private static final Comparator<Share> BY_CLAIM = Comparator.<Share>comparingLong(share -> share.served)
            .thenComparing(share -> share.tasks.first(), Task.BY_URGENCY);

    /** Of the tenants that are waiting, or are ahead of those. */
    private final Map<String, Share> shares = new HashMap<>();

    private int size;

    void add(Task task) {
        shares.computeIfAbsent(task.job.tenant, _ -> new Share()).tasks.add(task);
        size++;
    }

    /** The task must be waiting. */
    void remove(Task task) {
        requireNonNull(shares.get(task.job.tenant)).tasks.remove(task);
        size--;
    }

    int size() {
        return size;
    }

    /** The task that leads the next batch. The queue must not be empty. */
    Task leader() {
        return waiting().getFirst().tasks.first();
    }

    /** That of the task, or of its tenant's next one if that is higher. */
    int priorityBeside(Task task) {
        Share share = shares.get(task.job.tenant);
        Task next = share == null || share.tasks.isEmpty() ? task : share.tasks.first();
        return Math.max(task.job.options.priority(), next.job.options.priority());
    }

    /** Removes the next batch, of up to so many tasks. The leader is the first. */
    List<Task> take(int most) {
        List<Share> waiting = waiting();
        Task leader = waiting.getFirst().tasks.first();
        long level = waiting.getFirst().served;
        List<Task> tasks = new ArrayList<>();
        for (Share share : waiting) {
            List<Task> own = share.tasks.take(leader.signature(), most - tasks.size());
            share.served += own.size() * leader.turnNanos();
            tasks.addAll(own);
        }
        size -= tasks.size();
        // Counting from the leader's level makes 0 the level of a newcomer.
        shares.values().forEach(share -> share.served -= level);
        shares.values().removeIf(share -> share.tasks.isEmpty() && (size == 0 || share.served <= 0));
        return tasks;
    }

    Stream<Task> stream() {
        return shares.values().stream().flatMap(share -> share.tasks.stream());
    }

    private List<Share> waiting() {
        List<Share> waiting = new ArrayList<>(shares.values());
        waiting.removeIf(share -> share.tasks.isEmpty());
        waiting.sort(BY_CLAIM);
        return waiting;
    }
}
