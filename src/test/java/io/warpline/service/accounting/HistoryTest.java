package io.warpline.service.accounting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private static final History.Memory MEMORY = new History.Memory(1, 2, 3);

    private final Map<String, Activity> tenants = new LinkedHashMap<>();
    private final History history = new History(() -> tenants.entrySet().stream());
    private long nowNanos;

    @Test
    void eachSampleHasTheJobsOfItsOwnPeriodAndTenant() {
        end("acme", 500, JobReport.Outcome.SUCCEEDED, 1);
        sampleAfter(History.PERIOD);
        end("acme", 90, JobReport.Outcome.SUCCEEDED, 20);
        end("acme", 10, JobReport.Outcome.FAILED, 3000);
        end("acme", 5, JobReport.Outcome.REJECTED, 1);
        end("other", 7, JobReport.Outcome.CANCELLED, 1);
        sampleAfter(Duration.ofSeconds(2));
        sampleAfter(History.PERIOD);

        List<History.Point> points = history.of("acme", nowNanos);
        assertThat(points).extracting(point -> point.age().toSeconds()).containsExactly(3L, 1L, 0L);
        assertThat(points).extracting(point -> point.length().toSeconds()).containsExactly(1L, 2L, 1L);
        assertThat(points).extracting(point -> point.jobs().succeeded()).containsExactly(500L, 90L, 0L);
        assertThat(points).extracting(point -> point.jobs().failed()).containsExactly(0L, 15L, 0L);
        assertThat(points.get(1).jobs().medianSeconds()).isCloseTo(0.02, withinPercentage(26));
        assertThat(points.get(1).jobs().p99Seconds()).isCloseTo(3, withinPercentage(26));
        assertThat(points.getLast().jobs().medianSeconds()).isNaN();
        assertThat(history.of("other", nowNanos))
                .hasSize(3)
                .allMatch(point -> point.jobs().equals(Activity.Change.NONE)
                        && point.memory().equals(MEMORY));
    }

    @Test
    void onlyFiveMinutesAreKept() {
        end("acme", 1, JobReport.Outcome.SUCCEEDED, 1);
        IntStream.range(0, 300).forEach(_ -> sampleAfter(History.PERIOD));
        assertThat(succeededOf("acme")).isEqualTo(1);

        sampleAfter(History.PERIOD);
        assertThat(succeededOf("acme")).isZero();
        assertThat(history.of("acme", nowNanos)).hasSize(300);

        sampleAfter(Duration.ofHours(1));
        assertThat(history.of("acme", nowNanos)).hasSize(1);
    }

    @Test
    void pastTheLimitTenantsTakeTurnsAndLoseNoJob() {
        List<String> names = IntStream.range(0, 2 * History.MAX_TENANTS_PER_SAMPLE)
                .mapToObj(Integer::toString)
                .toList();
        names.forEach(name -> end(name, 1, JobReport.Outcome.SUCCEEDED, 1));
        sampleAfter(History.PERIOD);
        assertThat(names.stream().mapToLong(this::succeededOf).sum()).isEqualTo(History.MAX_TENANTS_PER_SAMPLE);

        names.forEach(name -> end(name, 1, JobReport.Outcome.SUCCEEDED, 1));
        sampleAfter(History.PERIOD);
        assertThat(names).allMatch(name -> succeededOf(name) > 0);

        sampleAfter(History.PERIOD);
        assertThat(names).allMatch(name -> succeededOf(name) == 2);
    }

    private long succeededOf(String tenant) {
        return history.of(tenant, nowNanos).stream()
                .mapToLong(point -> point.jobs().succeeded())
                .sum();
    }

    private void sampleAfter(Duration wait) {
        nowNanos += wait.toNanos();
        history.sample(MEMORY, nowNanos);
    }

    private void end(String tenant, int jobs, JobReport.Outcome outcome, long millis) {
        var ending = new JobReport.Ending("sum", JobSource.HTTP, tenant, outcome);
        var report = new JobReport("id", ending, Duration.ofMillis(millis).toNanos(), 0, null, null, null);
        Activity activity = tenants.computeIfAbsent(tenant, _ -> new Activity());
        IntStream.range(0, jobs).forEach(_ -> activity.jobEnded(report));
    }
}
