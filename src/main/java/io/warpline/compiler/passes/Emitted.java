package io.warpline.compiler.passes;

import io.warpline.graph.Node;
import io.warpline.plan.Instruction;
import io.warpline.plan.Plan;
import java.util.List;

/** A plan's contents, and which node of the fused graph each instruction is for. */
public record Emitted(Plan.Contents contents, List<Entry> entries) {
    public record Entry(Node kernel, Instruction instruction) {}
}
