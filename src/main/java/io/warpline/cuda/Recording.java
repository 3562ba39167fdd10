package io.warpline.cuda;

import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.LoopTestStep;
import io.warpline.plan.Loop;
import io.warpline.plan.Loops;
import io.warpline.work.Pieces;
import java.time.Duration;

/** Puts a program's steps into the CUDA graph that is being recorded. A loop becomes a node that the GPU repeats by itself. */
record Recording(CudaProgram program, LaunchContext launch, GraphRecorder recorder) implements Loops.Visitor {
    /** The node takes about 3 microseconds to repeat, so its body has several trips if they are short and may be many. */
    private static final int UNROLLED_TRIPS = 4;

    private static final Duration MAX_UNROLLED_TRIP = Duration.ofNanos(200_000);
    private static final long MIN_TRIPS_TO_UNROLL = 200;

    void add(int first, int end) {
        program.plan().loops().walk(first, end, this);
    }

    @Override
    public void straight(int first, int end) {
        for (int index = first; index < end; index++) {
            recorder.chain(program.isChainable(index));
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
            for (int trip = 1; trip < tripsInBody(loop); trip++) {
                add(loop.body(), loop.end());
                program.plan().loops().walkToTest(loop, this);
            }
            add(loop.body(), loop.end());
            add(loop.first(), loop.test());
            recorder.chain(true);
            steering.test(launch, handle);
        });
        steering.exit(launch);
    }

    /** A job that leaves within the body has its values copied, as it would among others. The trips that follow only cost time. */
    private int tripsInBody(Loop loop) {
        return loop.maxTrips() >= MIN_TRIPS_TO_UNROLL
                        && Pieces.tripNanos(program.work(), loop) <= (double) MAX_UNROLLED_TRIP.toNanos()
                ? UNROLLED_TRIPS
                : 1;
    }
}
