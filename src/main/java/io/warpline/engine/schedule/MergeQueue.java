package io.warpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One tenant's tasks, in order of urgency and grouped by what can merge. Admission bounds its size. */
final class MergeQueue {
    private final NavigableSet<Task> byUrgency = new TreeSet<>(Task.BY_URGENCY);
    private final Map<Object, NavigableSet<Task>> bySignature = new HashMap<>();

    void add(Task task) {
        byUrgency.add(task);
        bySignature
                .computeIfAbsent(task.signature(), _ -> new TreeSet<>(Task.BY_URGENCY))
                .add(task);
    }

    /** The task must be waiting. */
    void remove(Task task) {
        NavigableSet<Task> mergeable = requireNonNull(bySignature.get(task.signature()));
        byUrgency.remove(task);
        mergeable.remove(task);
        if (mergeable.isEmpty()) {
            bySignature.remove(task.signature());
        }
    }

    /** The queue must not be empty. */
    Task first() {
        return byUrgency.first();
    }

    /** Removes the most urgent tasks of that signature, up to a number. */
    List<Task> take(Object signature, int most) {
        NavigableSet<Task> mergeable = bySignature.get(signature);
        List<Task> tasks = new ArrayList<>();
        while (mergeable != null && !mergeable.isEmpty() && tasks.size() < most) {
            tasks.add(mergeable.first());
            remove(tasks.getLast());
        }
        return tasks;
    }

    boolean isEmpty() {
        return byUrgency.isEmpty();
    }

    Stream<Task> stream() {
        return byUrgency.stream();
    }
}
