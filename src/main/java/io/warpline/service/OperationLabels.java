package io.warpline.service;

import io.warpline.wire.Target;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Gives the first pipelines their own names in the metrics, whose series must stay few. */
final class OperationLabels {
    static final int MAX_LABELS = 100;

    private final Set<String> labelled = ConcurrentHashMap.newKeySet();

    synchronized void add(String pipeline) {
        if (labelled.size() < MAX_LABELS) {
            labelled.add(pipeline);
        }
    }

    String of(String pipeline) {
        return labelled.contains(pipeline) ? pipeline : Target.UNLABELLED;
    }
}
