package io.warpline.service;

import io.warpline.job.LinkedRoutine;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Gives the first pipelines, or the first tenants, their own names in the metrics, whose series must stay few. */
final class Labels {
    static final int MAX_LABELS = 100;

    private final Set<String> labelled = ConcurrentHashMap.newKeySet();

    synchronized void add(String name) {
        if (labelled.size() < MAX_LABELS) {
            labelled.add(name);
        }
    }

    String of(String name) {
        return labelled.contains(name) ? name : LinkedRoutine.UNLABELLED;
    }
}
