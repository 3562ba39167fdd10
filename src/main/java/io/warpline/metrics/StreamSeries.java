package io.warpline.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.warpline.service.streams.StreamStatus;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The streams' series at one scrape.
 *
 * @param departed what the streams that are gone have counted
 */
record StreamSeries(List<Reading> readings, List<Reading> departed) {
    private static final String PREFIX = "warpline_stream_";
    private static final List<String> LABELS = List.of("tenant", "stream");
    private static final List<String> LABELS_WITH_CODE = List.of("tenant", "stream", "code");

    /** Of the streams that have one pair of labels. */
    record Reading(List<String> labels, StreamCounts counts, List<StreamStatus> statuses) {}

    List<MetricFamilySamples> families() {
        return List.of(
                counter("records", "Records that this replica has committed", counts -> counts.records),
                counter(
                        "missed_records",
                        "Records that left the source topic before the stream had read them",
                        counts -> counts.missedRecords),
                counted(
                        "dead_letters",
                        Collector.Type.COUNTER,
                        "Records that became dead letters",
                        StreamSeries::deadLetters),
                counted(
                        "delay_seconds",
                        Collector.Type.HISTOGRAM,
                        "From a record's timestamp until its commit",
                        StreamSeries::delays),
                gauge("lag_records", "Records that no replica has committed", StreamStatus::lag),
                gauge("keys", "Keys that have state, in all replicas", StreamStatus::keys),
                gauge("state_bytes", "What the keys of this replica take in memory", StreamStatus::stateBytes),
                gauge("state_limit_bytes", "What the keys of this replica may take", StreamStatus::maxStateBytes),
                gauge("partitions", "Partitions that this replica consumes", StreamStatus::partitions),
                gauge("partitions_restoring", "Partitions whose state is being read back", StreamStatus::restoring),
                flag("failing", "1 while the stream cannot go on", StreamStatus.State.FAILING),
                flag("paused", "1 while the stream is paused", StreamStatus.State.PAUSED));
    }

    private MetricFamilySamples counter(String name, String description, ToLongFunction<StreamCounts> count) {
        return counted(
                name,
                Collector.Type.COUNTER,
                description,
                (family, reading) -> Stream.of(new Sample(
                        family + "_total", LABELS, reading.labels(), (double) count.applyAsLong(reading.counts()))));
    }

    private MetricFamilySamples counted(
            String name,
            Collector.Type type,
            String description,
            BiFunction<String, Reading, Stream<Sample>> samplesOf) {
        Function<List<Reading>, List<Sample>> all = some -> some.stream()
                .flatMap(reading -> samplesOf.apply(PREFIX + name, reading))
                .toList();
        return new NamelessScrape.ShrinkingFamily(
                PREFIX + name, type, description, all.apply(readings), all.apply(departed));
    }

    private MetricFamilySamples flag(String name, String description, StreamStatus.State state) {
        return gauge(name, description, status -> status.state() == state ? 1 : 0);
    }

    /** What is unknown has no sample, since a NaN would spoil the sums of a {@link NamelessScrape}. */
    private MetricFamilySamples gauge(
            String name, String description, Function<StreamStatus, @Nullable Number> amountOf) {
        List<Sample> samples = readings.stream()
                .flatMap(reading -> reading.statuses().stream()
                        .map(amountOf)
                        .filter(Objects::nonNull)
                        .map(Number::doubleValue)
                        .reduce(Double::sum)
                        .map(sum -> new Sample(PREFIX + name, LABELS, reading.labels(), sum))
                        .stream())
                .toList();
        return new MetricFamilySamples(PREFIX + name, Collector.Type.GAUGE, description, samples);
    }

    private static Stream<Sample> deadLetters(String family, Reading reading) {
        return reading.counts().deadLetters().entrySet().stream()
                .map(count -> new Sample(
                        family + "_total",
                        LABELS_WITH_CODE,
                        Histograms.with(reading.labels(), count.getKey()),
                        count.getValue().doubleValue()));
    }

    private static Stream<Sample> delays(String family, Reading reading) {
        StreamCounts counts = reading.counts();
        return Histograms.samplesOf(
                family,
                LABELS,
                reading.labels(),
                StreamCounts.BOUND_SECONDS,
                counts.buckets,
                counts.totalDelayMillis / 1e3)
                .stream();
    }
}
