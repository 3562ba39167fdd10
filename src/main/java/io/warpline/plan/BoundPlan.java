package io.warpline.plan;

import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A plan, with all that a job may have of its own while it shares that plan with others.
 *
 * @param feeds what fills each of the plan's inputs
 * @param unread the job's tensors that only steps which do not run have read. Bad data in them is refused all the same.
 * @param inputBytes of all the tensors that it sends, read or not, once they are decoded
 * @param numbers the table of the numbers that the job wrote in its steps; see {@link Term.Argument}
 * @param outputNames of the first of the plan's outputs. The others are the counts of {@code trueLengths}.
 * @param statusCount how many of the outputs, at their end, are statuses
 * @param checkedSteps see {@link Plan#outputsOf}
 * @param stepsOfNodes for each node of the job's first graph, the step that it does work for, if any
 */
public record BoundPlan(
        Plan plan,
        List<Feed> feeds,
        List<Feed> unread,
        long inputBytes,
        MemorySegment numbers,
        List<String> outputNames,
        TrueLengths trueLengths,
        int statusCount,
        List<String> checkedSteps,
        List<@Nullable Step> stepsOfNodes) {
    /** One of the job's inputs or attachments, in the dtype that it is read as. Bare numbers may feed a plan in several. */
    public record Feed(int position, DType dtype) {
        /** The position that stands for the table of numbers. */
        public static final int NUMBERS = -1;
    }

    /** A step, with its place among all that the job runs. One that is the whole job has its operation's name. */
    public record Step(int number, String id) {}

    /** The least that an output can be. If its length depends on the data, that is empty. */
    public TensorType leastTypeOf(int position) {
        return trueLengths.leastTypeOf(position, plan.outputs().get(position).type());
    }

    /** The steps that an instruction does some work of, in their order. It may be one of this plan's, or of a part of it. */
    public List<String> stepsOf(Instruction instruction) {
        SortedMap<Integer, String> ids = new TreeMap<>();
        for (int node : instruction.origins()) {
            Step step = stepsOfNodes.get(node);
            if (step != null) {
                ids.put(step.number(), step.id());
            }
        }
        return List.copyOf(ids.values());
    }
}
