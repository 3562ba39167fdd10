package io.warpline.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.device.Lane;
import io.warpline.engine.executable.Executable;
import io.warpline.engine.executable.Strategy;
import io.warpline.engine.memory.HostMemory;
import io.warpline.job.JobOptions;
import io.warpline.plan.Plan;
import io.warpline.tensor.DType;
import io.warpline.testing.Example;
import io.warpline.testing.FakeMemory;
import io.warpline.testing.PlainBackend;
import io.warpline.testing.Tensors;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class FairQueueTest {
    private static final int MAX_MERGED = 3;

    private final FairQueue queue = new FairQueue();
    private final Planner planner = new Planner(PlainBackend.CAPABILITIES);
    private final HostMemory memory = new HostMemory(new FakeMemory(0), 1L << 30, 100);
    private final Map<Task, String> names = new LinkedHashMap<>();

    @Test
    void takesTheOldestJobWithItsLikeUpToTheCap() {
        add("tenant", 5, 0, "a1", "b1", "a2", "a3", "b2", "a4");
        assertThat(launches()).containsExactly("a1 a2 a3", "b1 b2", "a4");
    }

    @Test
    void aHigherPriorityGoesFirstAndTakesItsLikeAlong() {
        add("tenant", 5, 0, "a1", "b1");
        add("tenant", 6, 1, "b2");
        assertThat(launches()).containsExactly("b2 b1", "a1");
    }

    @Test
    void aJobThatHasWaitedLongEnoughOutranksNewcomers() {
        add("tenant", 0, 0, "a1");
        add("tenant", 9, 9 * Task.PRIORITY_STEP.toNanos() + 1, "b1");
        assertThat(launches()).containsExactly("a1", "b1");
    }

    @Test
    void aRemovedJobNeverRuns() {
        add("tenant", 5, 0, "a1", "a2");
        queue.remove(names.keySet().iterator().next());
        assertThat(launches()).containsExactly("a2");
    }

    @Test
    void tenantsTakeTurnsWhateverTheirPriorities() {
        add("early", 9, 0, "a1", "b1", "c1", "d1");
        add("late", 0, 1, "e2", "f2");
        assertThat(launches()).containsExactly("a1", "e2", "b1", "f2", "c1", "d1");
    }

    @Test
    void tenantsShareALaunch() {
        add("early", 5, 0, "a1");
        add("late", 5, 1, "a2");
        assertThat(launches()).containsExactly("a1 a2");
    }

    /** A job's letter is its signature. */
    private void add(String tenant, int priority, long arrivalNanos, String... jobs) {
        for (String name : jobs) {
            Plan plan = Example.parse("sum | | " + (int) name.charAt(0))
                    .plan(planner, DType.FLOAT32)
                    .orElseThrow();
            Strategy strategy = new Strategy(
                    new Executable(plan, List.of(), 1, 0, 1, 1, 1, false, Lane.Kind.SMALL, false, MAX_MERGED),
                    null,
                    Set.of());
            Job job = new Job(
                    strategy,
                    Job.NO_STACK,
                    memory.share(100).admit(),
                    List.of(),
                    List.of(),
                    tenant,
                    JobOptions.from(Tensors.arguments("priority=" + priority)),
                    _ -> {});
            Task task = new Task(job, 0, arrivalNanos, names.size());
            names.put(task, name);
            queue.add(task);
        }
    }

    private List<String> launches() {
        List<String> launches = new ArrayList<>();
        while (queue.size() > 0) {
            launches.add(queue.take(queue.leader().executable.maxMergedJobs()).stream()
                    .map(names::get)
                    .collect(Collectors.joining(" ")));
        }
        return launches;
    }
}
