package io.warpline.service.accounting;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The last five minutes of each tenant's jobs, and of the process's memory.
 *
 * <p>Jobs do nothing for it. Once in each period it takes the differences of the counts that {@link Activity} keeps anyway, and
 * stores those of the tenants that had a job.
 */
public final class History {
    public static final Duration PERIOD = Duration.ofSeconds(1);

    static final Duration SPAN = Duration.ofMinutes(5);

    /** Past this, those that have waited longest come first, and the jobs of the others count in a later sample. */
    static final int MAX_TENANTS_PER_SAMPLE = 1000;

    private static final long MAX_SAMPLES = SPAN.dividedBy(PERIOD);

    public record Memory(long deviceUsedBytes, long deviceHeldBytes, long hostUsedBytes) {}

    /** What one tenant sees of a sample: the jobs that ended in the {@code length} before it. */
    public record Point(Duration age, Duration length, Activity.Change jobs, Memory memory) {}

    private record Sample(long atNanos, Duration length, Map<String, Activity.Change> byTenant, Memory memory) {}

    private final Supplier<Stream<Map.Entry<String, Activity>>> tenants;

    /** The oldest is first. */
    @GuardedBy("this")
    private final Deque<Sample> samples = new ArrayDeque<>();

    @GuardedBy("this")
    private long sampleCount;

    public History(Tenants tenants) {
        this(() -> tenants.all().stream().map(tenant -> Map.entry(tenant.name(), tenant.activity())));
    }

    History(Supplier<Stream<Map.Entry<String, Activity>>> tenants) {
        this.tenants = tenants;
    }

    public synchronized void sample(Memory memory, long nowNanos) {
        long number = ++sampleCount;
        Map<String, Activity.Change> byTenant = new HashMap<>();
        tenants.get()
                .filter(tenant -> tenant.getValue().hasChanged())
                .sorted(Comparator.comparingLong(tenant -> tenant.getValue().lastSample()))
                .limit(MAX_TENANTS_PER_SAMPLE)
                .forEach(tenant ->
                        byTenant.put(tenant.getKey(), tenant.getValue().takeChange(number)));
        Duration length = samples.isEmpty()
                ? PERIOD
                : Duration.ofNanos(nowNanos - samples.getLast().atNanos());
        samples.addLast(new Sample(nowNanos, length, Map.copyOf(byTenant), memory));
        while (samples.size() > MAX_SAMPLES || nowNanos - samples.getFirst().atNanos() > SPAN.toNanos()) {
            samples.removeFirst();
        }
    }

    /** The oldest is first. */
    public synchronized List<Point> of(String tenant, long nowNanos) {
        return samples.stream()
                .map(sample -> new Point(
                        Duration.ofNanos(Math.max(0, nowNanos - sample.atNanos())),
                        sample.length(),
                        sample.byTenant().getOrDefault(tenant, Activity.Change.NONE),
                        sample.memory()))
                .toList();
    }
}
