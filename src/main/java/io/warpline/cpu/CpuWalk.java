package io.warpline.cpu;

import io.warpline.device.Frame;
import io.warpline.device.Profile;
import io.warpline.plan.Loop;
import io.warpline.plan.Loops;
import io.warpline.work.Pieces;
import io.warpline.work.Slice;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes one launch through its program's steps and loops. */
record CpuWalk(CpuProgram program, Frame frame, @Nullable Profile profile) implements Loops.Visitor {
    void run(int first, int end) {
        program.plan().loops().walk(first, end, this);
    }

    @Override
    public void straight(int first, int end) {
        for (int index = first; index < end; index++) {
            CpuStep step = program.steps().get(index);
            Frame own = program.plan().instructions().get(index).runsOnce() ? frame.forOneJob() : frame;
            profiled(index, () -> step.begin(own, program.cores()).accept(Slice.WHOLE));
        }
    }

    @Override
    public void loop(Loop loop) {
        program.plan().loops().walkToTest(loop, this);
        repeat(loop, () -> true);
    }

    /** From a test to a test, for the length of a piece at most. */
    void repeatForATurn(Loop loop) {
        long deadline = System.nanoTime() + Pieces.LENGTH.toNanos();
        repeat(loop, () -> System.nanoTime() - deadline < 0);
    }

    void profiled(int instruction, Runnable work) {
        long started = profile == null ? 0 : System.nanoTime();
        work.run();
        if (profile != null) {
            profile.add(instruction, System.nanoTime() - started);
        }
    }

    private void repeat(Loop loop, BooleanSupplier hasTime) {
        while (LoopTests.goesOn(loop.primitive(), frame) && hasTime.getAsBoolean()) {
            run(loop.body(), loop.end());
            program.plan().loops().walkToTest(loop, this);
        }
    }
}
