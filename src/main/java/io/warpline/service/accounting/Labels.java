package io.warpline.service.accounting;

import io.warpline.job.LinkedRoutine;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Gives the first pipelines, or the first tenants, their own names in the metrics, whose series must stay few. */
public final class Labels {
    public static final int MAX_LABELS = 100;

    private final Set<String> labelled = ConcurrentHashMap.newKeySet();

    public synchronized void add(String name) {
        if (labelled.size() < MAX_LABELS) {
            labelled.add(name);
        }
    }

    public String of(String name) {
        return labelled.contains(name) ? name : LinkedRoutine.UNLABELLED;
    }
}
