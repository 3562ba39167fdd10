package io.warpline.ops;

import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.plan.Failure;
import io.warpline.plan.ItemStatus;
import io.warpline.tensor.DType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/**
 * What a call gives.
 *
 * @param outputs by name, with the count or the statuses last
 * @param paddings of the outputs that are to have their true length
 */
public record Results(SequencedMap<String, Node> outputs, Map<String, Padding> paddings) {
    /** Only the first {@code count} positions of the axis are part of the output. */
    public record Padding(int axis, Node count) {}

    /** Names what a lowering has returned. Statuses that the call does not ask for become a check. */
    static Results of(Call call, List<Node> lowered) {
        Operation operation = call.operation();
        boolean hasStatuses = operation.params().contains(Operation.ON_ERROR);
        int count = lowered.size() - (hasStatuses ? 1 : 0);
        Call.requireRoomForOutputs(count);
        List<String> names = operation.hasAnyOutputs() ? ColumnNames.ALL : operation.outputs();
        SequencedMap<String, Node> named = new LinkedHashMap<>();
        lowered.subList(0, count).forEach(output -> named.put(names.get(named.size()), output));
        if (hasStatuses) {
            Node statuses = lowered.getLast();
            if (call.get(Operation.ON_ERROR) == Operation.OnError.NAN) {
                named.put(Operation.STATUS, statuses.as(DType.INT32));
            } else if (!statuses.base().isConstant(ItemStatus.OK)) {
                call.checks()
                        .accept(new Graph.Check(
                                statuses, new Failure.OfItems(operation.inputs().getFirst())));
            }
        }
        return new Results(named, Map.of());
    }
}
