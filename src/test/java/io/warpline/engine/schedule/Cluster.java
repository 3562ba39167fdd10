package io.warpline.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.device.Device;
import io.warpline.device.Lane;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.executable.Executables;
import io.warpline.engine.executable.Strategy;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.job.JobOptions;
import io.warpline.pipeline.InputType;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Example;
import io.warpline.testing.FakeMemory;
import io.warpline.testing.PlainBackend;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drives the real policies on one thread, with a simulated clock and devices, and audits them at every step. */
final class Cluster implements AutoCloseable {
    private static final long HOST_BYTES = 1L << 40;
    private static final Planner PLANNER = new Planner(PlainBackend.CAPABILITIES);

    /** A submitted job, and what became of it. */
    static final class Run {
        Job job;
        long submittedNanos;
        long endedNanos;
        int endings;
        int turns;
        Completion completion;
        Problem problem;
        Consumer<Run> onEnd = _ -> {};
        final Set<Task> succeededTasks = new HashSet<>();

        long latencyNanos() {
            return endedNanos - submittedNanos;
        }
    }

    private record Event(long atNanos, long sequence, Runnable action) {}

    final List<SimulatedDevice> devices;
    final Dispatcher dispatcher;
    long nowNanos;

    /** Says which launches fail, or null for one that does not. */
    Supplier<Problem> mishaps = () -> null;

    /** Whether jobs are cut as those in shared memory are. */
    boolean overlapsCopies;

    private final Executables executables;
    private final HostMemory host = new HostMemory(new FakeMemory(Long.MAX_VALUE), HOST_BYTES, 1 << 20);
    private final Map<Job, Run> runs = new LinkedHashMap<>();
    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::atNanos).thenComparingLong(Event::sequence));
    private long sequence;

    Cluster(List<SimulatedDevice.Card> cards, Engine.Lanes lanes) {
        devices = IntStream.range(0, cards.size())
                .mapToObj(index -> new SimulatedDevice("gpu:" + index, cards.get(index), lanes))
                .toList();
        List<Device> all = List.copyOf(devices);
        List<DeviceCapacity> capacities = DeviceCapacity.of(all, lanes.small());
        dispatcher = new Dispatcher(all, capacities, lanes.large(), FakeDevice.DEAF);
        executables = new Executables(all, capacities, lanes.large(), FakeDevice.MAX_JOB_TIME);
    }

    /** A stored float32 tensor, which the caller holds. */
    SharedTensor store(Shape shape) {
        return share(new TensorType(DType.FLOAT32, shape));
    }

    Run submit(String line, SharedTensor... stored) {
        return submit(line, "tenant", "", stored);
    }

    /** {@code line} is as in the files of examples, and its last inputs are the stored ones. */
    Run submit(String line, String tenant, String optionText, SharedTensor... stored) {
        Example example = Example.parse(line);
        List<InputType> inputs = Stream.concat(
                        example.shapes().stream()
                                .limit(example.shapes().size() - (long) stored.length)
                                .map(shape -> InputType.sent(new TensorType(DType.FLOAT32, shape))),
                        Stream.of(stored).map(tensor -> InputType.stored(tensor.type())))
                .toList();
        Plan plan = PLANNER.plan(example.operation(), Tensors.arguments(example.params()), inputs)
                .plan();
        JobOptions options = JobOptions.from(Tensors.arguments(optionText));
        Strategy strategy = executables.of(plan, options.keeping().isPresent() ? Set.of(0) : Set.of(), overlapsCopies);
        Run run = new Run();
        try (Reservation reservation = host.share(100).admit()) {
            Stream.of(stored).forEach(tensor -> {
                assertThat(tensor.tryRetain()).isTrue();
                reservation.attach(tensor);
            });
            List<SharedTensor> kept = strategy.keptOutputs().stream()
                    .map(position -> reservation.attach(
                            share(plan.outputs().get(position).type())))
                    .toList();
            // The caller is to hold what is kept, if the job succeeds.
            kept.forEach(SharedTensor::tryRetain);
            run.job = new Job(
                    strategy,
                    Job.NO_STACK,
                    reservation,
                    kept,
                    List.of(),
                    tenant,
                    options,
                    job -> dispatcher.submit(job, nowNanos));
            run.submittedNanos = run.job.progress.queuedAtNanos = nowNanos;
            runs.put(run.job, run);
            var _ = run.job.submit(
                    plan.uploads().stream()
                            .map(upload -> untouchable(upload.sizeBytes()))
                            .toList(),
                    List.of(stored),
                    List.of());
        }
        return run;
    }

    void after(long delayNanos, Runnable action) {
        events.add(new Event(nowNanos + delayNanos, sequence++, action));
    }

    /** Runs until nothing is left to happen. */
    void run() {
        settle();
        while (!events.isEmpty()) {
            Event event = events.remove();
            nowNanos = event.atNanos();
            event.action().run();
            settle();
        }
    }

    /** Every job has ended once, and nothing is held. The caller has let go of its tensors. */
    @Override
    public void close() {
        assertThat(runs.values().stream().filter(run -> run.endings != 1))
                .as("jobs that did not end once")
                .isEmpty();
        assertThat(dispatcher.isIdle()).isTrue();
        assertThat(host.jobsInFlight() + host.reservedBytes())
                .as("host memory and places")
                .isZero();
        for (DeviceQueues queues : dispatcher.devices) {
            assertThat(queues.backlogCost()).isZero();
            assertThat(queues.residency.freeBytes()).isEqualTo(queues.capacity.capacityBytes());
            devices.get(queues.index).close();
            assertThat(devices.get(queues.index).source.heldBytes()).isZero();
        }
    }

    private void settle() {
        for (List<Job> ended = dispatcher.takeEnded(); !ended.isEmpty(); ended = dispatcher.takeEnded()) {
            ended.forEach(this::conclude);
        }
        for (DeviceQueues queues : dispatcher.devices) {
            for (Lane.Kind kind : Lane.Kind.values()) {
                while (devices.get(queues.index).hasFreeLane(kind) && queues.canStart(kind)) {
                    begin(dispatcher.start(queues, kind, nowNanos));
                }
            }
        }
    }

    private void begin(Launch launch) {
        SimulatedDevice device = devices.get(launch.queues().index);
        Lane lane = device.openLane(launch.kind());
        Problem failure = attempt(launch, lane);
        long computeNanos = launch.tasks().isEmpty() || launch.leader().longRun == null
                ? 0
                : SimulatedDevice.nanosOfPiece(launch.leader());
        if (device.source.heldBytes() > device.memory().limitBytes()
                || launch.queues().residency.freeBytes() < 0) {
            throw new AssertionError(device.info().id() + " is past its ceiling");
        }
        after(device.occupy(launch) - nowNanos, () -> {
            lane.close();
            device.vacate(launch);
            for (Task task : launch.tasks()) {
                Run run = runs.get(task.job);
                run.turns++;
                if (run.endings > 0 || (failure == null && launch.endsTasks() && !run.succeededTasks.add(task))) {
                    throw new AssertionError("A task ran after its job had ended, or twice");
                }
            }
            if (failure == null) {
                dispatcher.succeed(launch, new Lane.Timings(0, computeNanos, 0), nowNanos);
            } else {
                dispatcher.fail(launch, failure, nowNanos);
            }
            launch.release();
        });
    }

    private Problem attempt(Launch launch, Lane lane) {
        try {
            launch.run(lane, FakeDevice.DEAF);
            return mishaps.get();
        } catch (Problem problem) {
            assertThat(problem.detail())
                    .as("a launch that the books had room for")
                    .doesNotContain("WARPLINE_DEVICE_MEMORY");
            return problem;
        }
    }

    private void conclude(Job job) {
        Run run = runs.get(job);
        run.endings++;
        run.endedNanos = nowNanos;
        run.problem = job.progress.failure;
        job.conclude(run.problem);
        if (run.problem == null) {
            run.completion = job.outcome.join();
            if (run.succeededTasks.size() != job.taskCount()) {
                throw new AssertionError("A job succeeded without all its parts");
            }
        } else {
            job.memory.kept.forEach(SharedTensor::close);
        }
        run.onEnd.accept(run);
    }

    private SharedTensor share(TensorType type) {
        return new SharedTensor(
                type,
                new SharedTensor.Backing() {
                    @Override
                    public MemorySegment segment() {
                        return untouchable(type.sizeBytes());
                    }

                    @Override
                    public void release() {}
                },
                dispatcher::forget);
    }

    private static MemorySegment untouchable(long sizeBytes) {
        return MemorySegment.NULL.reinterpret(sizeBytes);
    }
}
