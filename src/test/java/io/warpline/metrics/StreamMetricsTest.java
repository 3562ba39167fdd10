package io.warpline.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.common.TextFormat;
import io.warpline.problem.Code;
import io.warpline.service.accounting.Labels;
import io.warpline.service.streams.StreamListener.Watcher;
import io.warpline.service.streams.StreamStatus;
import io.warpline.service.streams.StreamStatus.State;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class StreamMetricsTest {
    private static final long NOW = 10_000_000;
    private static final String LEVELS = "tenant=\"plant\",stream=\"levels\"";
    private static final String OTHER = "tenant=\"other\",stream=\"other\"";

    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final CollectorRegistry prometheus = new CollectorRegistry(true);
    private final StreamMetrics metrics = new StreamMetrics(registry, prometheus);

    @Test
    void aStreamsSeriesStartAtZeroAndGoWithIt() throws IOException {
        Watcher watcher = watch("plant", "levels", State.PAUSED, 40L);
        assertThat(named())
                .contains(
                        "records_total{" + LEVELS + "} 0.0",
                        "missed_records_total{" + LEVELS + "} 0.0",
                        "dead_letters_total{" + LEVELS + ",code=\"non-finite\"} 0.0",
                        "delay_seconds_count{" + LEVELS + "} 0.0",
                        "lag_records{" + LEVELS + "} 40.0",
                        "keys{" + LEVELS + "} 7.0",
                        "partitions{" + LEVELS + "} 3.0",
                        "partitions_restoring{" + LEVELS + "} 2.0",
                        "state_bytes{" + LEVELS + "} 64.0",
                        "state_limit_bytes{" + LEVELS + "} 1024.0",
                        "failing{" + LEVELS + "} 0.0",
                        "paused{" + LEVELS + "} 1.0");
        watcher.close();
        assertThat(named()).isEmpty();
    }

    @Test
    void aRecordWithoutATimestampIsCountedButNotTimed() throws IOException {
        watch("plant", "levels", State.RUNNING, 0L).committed(new long[] {NOW + 9, NOW - 5, NOW - 6, 0, -1}, NOW);
        assertThat(named())
                .contains(
                        "records_total{" + LEVELS + "} 5.0",
                        "delay_seconds_bucket{" + LEVELS + ",le=\"0.005\"} 2.0",
                        "delay_seconds_bucket{" + LEVELS + ",le=\"3600.0\"} 3.0",
                        "delay_seconds_bucket{" + LEVELS + ",le=\"+Inf\"} 4.0",
                        "delay_seconds_sum{" + LEVELS + "} 10000.011");
    }

    @Test
    void aNamelessScrapeAddsUpWhatIsKnownAndItsCountersNeverFall() {
        Watcher levels = watch("plant", "levels", State.FAILING, null);
        Watcher secret = watch("sonar", "secret", State.FAILING, 40L);
        for (Watcher watcher : List.of(levels, secret)) {
            watcher.committed(new long[] {NOW}, NOW);
            watcher.refused(Code.NOT_ACCEPTABLE);
            watcher.refused(Code.UNSUPPORTED_FORMAT);
            watcher.missed(3);
        }
        List<String> counts = List.of(
                "records_total 2.0",
                "dead_letters_total{code=\"unsupported-format\"} 4.0",
                "missed_records_total 6.0",
                "delay_seconds_count 2.0");
        assertThat(nameless())
                .containsAll(counts)
                .contains("failing 2.0", "lag_records 40.0")
                .noneMatch(line -> line.matches(".*(tenant|stream|plant|levels|sonar|secret).*"));
        secret.close();
        secret.close();
        assertThat(nameless()).containsAll(counts).contains("failing 1.0").noneMatch(line -> line.startsWith("lag"));
    }

    @Test
    void streamsPastTheLimitShareTheirSeriesUntilThereIsRoom() throws IOException {
        List<Watcher> watchers = IntStream.range(0, Labels.MAX_LABELS + 2)
                .mapToObj(number -> watch("plant", "line" + number, State.RUNNING, 5L))
                .toList();
        watchers.forEach(watcher -> watcher.missed(1));
        assertThat(registry.get("warpline.streams").gauge().value()).isEqualTo(watchers.size());
        assertThat(named()).contains("lag_records{" + OTHER + "} 10.0");

        watchers.getLast().close();
        watchers.getFirst().close();
        watch("plant", "levels", State.RUNNING, 9L);
        assertThat(named())
                .contains(
                        "lag_records{" + OTHER + "} 5.0",
                        "missed_records_total{" + OTHER + "} 2.0",
                        "lag_records{" + LEVELS + "} 9.0");
    }

    private Watcher watch(String tenant, String name, State state, @Nullable Long lag) {
        return metrics.watch(tenant, name, () -> new StreamStatus(state, lag, 7L, 3, 2, 0, 0, 64, 1024, null));
    }

    private List<String> named() throws IOException {
        StringWriter text = new StringWriter();
        TextFormat.writeOpenMetrics100(text, prometheus.metricFamilySamples());
        return samplesIn(text.toString());
    }

    private List<String> nameless() {
        return samplesIn(NamelessScrape.of(prometheus, TextFormat.CONTENT_TYPE_OPENMETRICS_100));
    }

    private static List<String> samplesIn(String scrape) {
        return scrape.lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.substring("warpline_stream_".length()))
                .toList();
    }
}
