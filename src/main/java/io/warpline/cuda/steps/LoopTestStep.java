package io.warpline.cuda.steps;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Calls {@code loop.cu}. */
public final class LoopTestStep implements Step {
    private static final String FILE = "loop/loop.cu";
    private static final int THREADS = 256;

    /** What fits a kernel's parameters. */
    private static final int MAX_VALUES_PER_CALL = 64;

    private static final int FIELDS_PER_VALUE = 4;

    /** Enough blocks for a quick copy, and few enough that the trips which copy nothing hardly notice. */
    private static final int MAX_SHARES = 128;

    private final Primitive.LoopTest test;
    private final Kernel testLoop;
    private final Kernel leaveLoop;

    public LoopTestStep(Primitive.LoopTest test, KernelSource kernels) {
        this.test = test;
        this.testLoop = kernels.get(KernelName.of(FILE, "test_loop"));
        this.leaveLoop = kernels.get(KernelName.of(FILE, "leave_loop", MAX_VALUES_PER_CALL));
    }

    @Override
    public boolean isChainable() {
        return true;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        callOf(launch).enqueue(testLoop, 1, threadsFor(launch));
        leave(launch);
    }

    /** The same test for a loop that is a node of a CUDA graph. A handle is that node's. */
    public final class Steering {
        private final Kernel enterLoop;
        private final Kernel testAndSteer;

        public Steering(KernelSource kernels) {
            this.enterLoop = kernels.get(KernelName.of(FILE, "enter_loop", "uint64"));
            this.testAndSteer = kernels.get(KernelName.of(FILE, "test_and_steer", "uint64"));
        }

        /** Before the node, and after a test. With a turn of zero, the loop runs to its end. */
        public void enter(LaunchContext launch, long handle, Duration turn) {
            callOf(launch)
                    .and(handle, launch.frame().address(test.deadline()), turn.toNanos())
                    .enqueue(enterLoop, 1, threadsFor(launch));
        }

        /** At the end of the node's body. */
        public void test(LaunchContext launch, long handle) {
            callOf(launch)
                    .and(handle, launch.frame().address(test.deadline()))
                    .enqueue(testAndSteer, 1, threadsFor(launch));
            if (launch.frame().jobs() > 1) {
                leave(launch);
            }
        }

        /** After the node. No trip follows a lone job's last test, so its values have waited until now. */
        public void exit(LaunchContext launch) {
            if (launch.frame().jobs() == 1) {
                leave(launch);
            }
        }
    }

    private KernelCall callOf(LaunchContext launch) {
        Frame frame = launch.frame();
        Buffer condition = test.hasCondition() ? test.values().getFirst() : null;
        return launch.kernelWith()
                .struct(
                        frame.address(test.counter()),
                        condition == null ? 0 : frame.address(condition),
                        condition == null ? 0 : condition.jobStride(),
                        frame.jobs());
    }

    private static int threadsFor(LaunchContext launch) {
        return launch.frame().jobs() <= KernelCall.WARP ? KernelCall.WARP : THREADS;
    }

    private void leave(LaunchContext launch) {
        Frame frame = launch.frame();
        for (int first = 0; first < test.values().size(); first += MAX_VALUES_PER_CALL) {
            List<Buffer> values = test.values()
                    .subList(
                            first,
                            Math.min(first + MAX_VALUES_PER_CALL, test.values().size()));
            LongStream.Builder fields = LongStream.builder().add(values.size());
            long shares = 1;
            for (int index = 0; index < values.size(); index++) {
                Buffer value = values.get(index);
                fields.add(frame.address(value))
                        .add(frame.address(test.results().get(first + index)))
                        .add(value.isShared() ? 0 : value.sizeBytes())
                        .add(value.sizeBytes());
                long spans = Math.ceilDiv(value.sizeBytes(), SharedConstant.REGION_SPAN_BYTES.value());
                shares = Math.clamp(spans, shares, MAX_SHARES);
            }
            launch.kernelWith(frame.address(test.counter()), shares)
                    .struct(Arrays.copyOf(fields.build().toArray(), 1 + FIELDS_PER_VALUE * MAX_VALUES_PER_CALL))
                    .enqueue(leaveLoop, frame.jobs() * shares * THREADS, THREADS);
        }
    }
}
