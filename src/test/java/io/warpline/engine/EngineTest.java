package io.warpline.engine;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.warpline.compiler.Planner;
import io.warpline.device.DeviceLostException;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobOptions;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.testing.FakeMemory;
import io.warpline.testing.PlainBackend;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EngineTest {
    private static final int PLENTY = 1 << 28;
    private static final long LARGE_LENGTH = 4 << 20;

    private final Planner planner = new Planner(PlainBackend.CAPABILITIES);
    private final FakeDevice device = new FakeDevice("fake", 128 << 20);
    private final HostMemory memory = new HostMemory(new FakeMemory(Long.MAX_VALUE), 1L << 30, 1000);
    private final Engine engine =
            new Engine(List.of(device), memory, new Engine.Lanes(1, 1), FakeDevice.MAX_JOB_TIME, FakeDevice.DEAF);

    @AfterEach
    void nothingIsHeldOrQueued() {
        device.mayEnd.release(PLENTY);
        engine.close();
        assertThat(memory.jobsInFlight()).isZero();
        assertThat(memory.reservedBytes()).isZero();
        assertThat(engine.loads().getFirst().queuedJobs()).isZero();
        assertThat(engine.loads().getFirst().runningJobs()).isZero();
    }

    @Test
    void aLoneJobRunsAtOnceAndThoseThatWaitShareALaunch() {
        var lone = running(3);
        var waiting = Stream.of(submit(3, ""), submit(4, ""), submit(3, "priority=1"));
        device.mayEnd.release(3);
        assertThat(lone.join().batchJobs()).isEqualTo(1);
        assertThat(waiting.map(job -> job.join().batchJobs())).containsExactly(2, 1, 2);
    }

    @Test
    void aSmallJobDoesNotWaitForALargeOne() {
        var large = running(LARGE_LENGTH);
        var small = running(3);
        assertThat(large).isNotDone();
        assertThat(small).isNotDone();
    }

    @Test
    void aSmallJobDoesNotWaitForASlowOne() {
        device.nextIsSlow = true;
        var slow = running(4);
        device.nextIsSlow = false;
        var small = running(3);

        assertThat(slow).isNotDone();
        assertThat(small).isNotDone();
    }

    @Test
    void aJobThatWaitsForItsKernelsOrPlansHoldsNoLane() {
        var preparing = new CompletableFuture<Integer>();
        device.nextReady = preparing;
        var novel = submit(4, "");
        device.nextReady = CompletableFuture.completedFuture(0);
        device.mayEnd.release(2);

        assertThat(submit(3, "").join().outputs()).hasSize(1);
        assertThat(novel).isNotDone();
        preparing.complete(0);
        assertThat(novel.join().outputs()).hasSize(1);
    }

    @Test
    void onlyJobsThatAskWaitForTheCompiledKernels() {
        var compiling = new CompletableFuture<Integer>();
        device.nextCompiled = compiling;
        device.mayEnd.release(PLENTY);
        assertThat(submit(3, "").join().outputs()).hasSize(1);

        var patient = List.of(submit("sum", 3, JobOptions.DEFAULT.waitingForKernels()), submit(3, "profile=true"));
        assertThat(submit(3, "").join().batchJobs()).isEqualTo(1);
        assertProblem(submit(3, "profile=true timeout=0.01")::join, Code.DEADLINE_EXCEEDED, "timeout");
        assertThat(patient).noneMatch(CompletableFuture::isDone);

        compiling.complete(0);
        patient.forEach(job -> assertThat(job.join().outputs()).hasSize(1));
    }

    @Test
    void aProfiledJobSharesNoLaunch() {
        var _ = running(3);
        var waiting = Stream.of(submit(3, ""), submit(3, "profile=true"), submit(3, "profile=true"), submit(3, ""));
        device.mayEnd.release(PLENTY);

        assertThat(waiting.map(CompletableFuture::join))
                .extracting(Completion::batchJobs, completion -> completion.profile() != null)
                .containsExactly(tuple(2, false), tuple(1, true), tuple(1, true), tuple(2, false));
    }

    @Test
    void cancellingFreesAWaitingJobAtOnceAndARunningOneWhenItEnds() {
        running(3).cancel(false);
        submit(3, "").cancel(false);
        assertThat(memory.jobsInFlight()).isEqualTo(1);
    }

    @Test
    void aJobPastItsTimeoutFails() {
        var _ = running(3);
        assertProblem(submit(3, "timeout=0.01")::join, Code.DEADLINE_EXCEEDED, "timeout");
    }

    @Test
    void aJobThatNoDeviceCouldHoldIsTooLarge() {
        assertProblem(
                () -> submit("cumulative_sum", 1L << 25, JobOptions.DEFAULT).join(),
                Code.TOO_LARGE,
                "WARPLINE_DEVICE_MEMORY");
    }

    @Test
    void aFailedLaunchLeavesTheLaneWorking() {
        device.failure = Problem.of(Code.OVERLOADED, "No room.");
        device.mayEnd.release(PLENTY);
        assertProblem(submit(3, "")::join, Code.OVERLOADED);
        device.failure = null;
        assertThat(submit(3, "").join().outputs()).hasSize(1);
    }

    @Test
    void aLostDeviceAnswersEveryJob() {
        var jobs = List.of(running(3), submit(4, ""));
        device.failure = new DeviceLostException("Gone");
        device.mayEnd.release();
        jobs.forEach(job -> assertProblem(job::join, Code.UNAVAILABLE));
        assertProblem(() -> submit(3, "").join(), Code.UNAVAILABLE);
        assertThat(engine.loads().getFirst().failure()).isEqualTo("Gone");
    }

    @Test
    void closingRunsWhatIsQueuedAndRefusesTheRest() {
        var jobs = List.of(running(3), submit(4, ""), submit(5, ""));
        device.mayEnd.release(3);
        engine.close();
        jobs.forEach(job -> assertThat(job).isCompleted());
        assertProblem(submit(3, "")::join, Code.UNAVAILABLE, "shutting down");
    }

    @Test
    void noWakeUpIsLostAmongManySubmitters() throws Exception {
        device.mayEnd.release(PLENTY);
        Callable<Integer> client = () -> {
            Random random = new Random(1);
            int answered = 0;
            while (answered < 2000) {
                var job = submit(random.nextInt(1, 4), "");
                answered += random.nextInt(4) == 0 && job.cancel(false)
                        ? 0
                        : job.join().outputs().size();
            }
            return answered;
        };
        try (var clients = Executors.newFixedThreadPool(4)) {
            for (var answered : clients.invokeAll(Collections.nCopies(4, client))) {
                assertThat(answered.get()).isEqualTo(2000);
            }
        }
    }

    private CompletableFuture<Completion> running(long length) {
        var job = submit(length, "");
        device.started.acquireUninterruptibly();
        return job;
    }

    private CompletableFuture<Completion> submit(long length, String options) {
        return submit("sum", length, JobOptions.from(Tensors.arguments(options)));
    }

    /** Lets go of the reservation at once, so that only the engine holds it. */
    private CompletableFuture<Completion> submit(String op, long length, JobOptions options) {
        Plan plan = planner.plan(
                        Catalogue.find(op),
                        Map.of(),
                        List.of(InputType.sent(new TensorType(DType.FLOAT32, Shape.of(length)))))
                .plan();
        try (Reservation reservation = memory.share(100).admit()) {
            return engine.admit(plan, new Engine.Outputs(Set.of(), List.of()), reservation, "tenant", options)
                    .submit(List.of(MemorySegment.NULL), List.of(), List.of());
        }
    }
}
