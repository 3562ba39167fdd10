package io.warpline.service.admission;

import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.Destination;
import io.warpline.job.JobResult;
import io.warpline.plan.BoundPlan;
import io.warpline.service.registry.StoredTensor;
import io.warpline.tensor.Shape;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A job's result, and how it came about.
 *
 * @param kept what became of each output, if the answer only refers to them
 * @param places of each output, if they have gone to shared memory
 * @param revision of the saved pipeline that it ran
 * @param plan null if the result comes from the store
 */
public record Answer(
        JobResult result,
        List<StoredTensor> kept,
        List<Destination.Place> places,
        Completion completion,
        @Nullable String revision,
        @Nullable BoundPlan plan) {
    /** Whether the outputs' elements go to the client, and not only where they lie. */
    public boolean carriesOutputs() {
        return kept.isEmpty() && places.isEmpty();
    }

    /** By their names, the shapes of the outputs that it stored without referring to them, and whose length depends on the data. */
    public SequencedMap<String, Shape> storedShapes() {
        SequencedMap<String, Shape> shapes = new LinkedHashMap<>();
        if (plan == null
                || plan.trueLengths().isEmpty()
                || !kept.isEmpty()
                || completion.kept().isEmpty()) {
            return shapes;
        }
        Set<String> returned = Set.copyOf(result.names());
        Iterator<SharedTensor> stored = completion.kept().iterator();
        for (int position = 0; position < plan.outputNames().size(); position++) {
            String name = plan.outputNames().get(position);
            Shape shape = returned.contains(name) ? null : stored.next().type().shape();
            if (shape != null && plan.trueLengths().covers(position)) {
                shapes.put(name, shape);
            }
        }
        return shapes;
    }
}
