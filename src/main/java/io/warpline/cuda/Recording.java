package io.warpline.cuda;

import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.LoopTestStep;
import io.warpline.plan.Loop;
import io.warpline.plan.Loops;
import java.time.Duration;

/** Puts a program's steps into the CUDA graph that is being recorded. A loop becomes a node that the GPU repeats by itself. */
record Recording(CudaProgram program, LaunchContext launch, GraphRecorder recorder) implements Loops.Visitor {
    void add(int first, int end) {
        program.plan().loops().walk(first, end, this);
    }

    @Override
    public void straight(int first, int end) {
        for (int index = first; index < end; index++) {
            program.enqueue(launch, index);
        }
    }

    @Override
    public void loop(Loop loop) {
        program.plan().loops().walkToTest(loop, this);
        repeat(loop, Duration.ZERO);
    }

    /** From a test to a test. It pauses after a turn, unless that is zero. */
    void repeat(Loop loop, Duration turn) {
        LoopTestStep.Steering steering = program.steeringOf(loop);
        recorder.repeat(handle -> steering.enter(launch, handle, turn), handle -> {
            add(loop.body(), loop.end());
            add(loop.first(), loop.test());
            steering.test(launch, handle);
        });
        steering.exit(launch);
    }
}
