package io.warpline.plan;

import java.util.List;

/**
 * A primitive in its place in a plan.
 *
 * @param model the primitive by whose shape a back end must choose its method. In a part that is the whole job's, so that splitting
 *     changes no bit.
 * @param runsOnce whether it reads nothing of a job's own, so that a launch runs it for its first job alone
 * @param origins the nodes of the job's first graph that it does work for; see {@link BoundPlan#stepsOf}
 */
public record Instruction(Primitive primitive, Primitive model, boolean runsOnce, List<Integer> origins) {}
