package io.warpline.plan;

import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/**
 * How a job's steps relate to its plan.
 *
 * @param steps every use of a built-in operation, in the document's order, also those that do not run
 */
public record Explanation(BoundPlan plan, List<Step> steps) {
    /** One step. That of a job which is a single operation has the operation's name for its id. {@code countedAxes} are the padded ones whose true length depends on the data, by output. */
    public record Step(
            String id, String operation, SequencedMap<String, TensorType> outputs, Map<String, Integer> countedAxes) {}
}
