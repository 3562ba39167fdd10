package io.warpline.metrics;

import io.prometheus.client.Collector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Histograms of durations that share a name and have one label. Micrometer's timers count in words that all threads write, which
 * is too slow for the five that each job has.
 */
final class Histograms extends Collector {
    private static final long[] BOUND_NANOS = LongStream.of(
                    25,
                    100,
                    250,
                    1_000,
                    2_500,
                    10_000,
                    25_000,
                    100_000,
                    250_000,
                    1_000_000,
                    2_500_000,
                    10_000_000,
                    60_000_000)
            .map(micros -> 1000 * micros)
            .toArray();

    private static final double[] BOUND_SECONDS = LongStream.of(BOUND_NANOS)
            .mapToDouble(nanos -> nanos / NANOSECONDS_PER_SECOND)
            .toArray();

    static final class Series {
        /** The last is for what lies beyond the bounds. */
        private final LongAdder[] counts =
                Stream.generate(LongAdder::new).limit(BOUND_NANOS.length + 1L).toArray(LongAdder[]::new);

        private final DoubleAdder totalNanos = new DoubleAdder();

        void record(long nanos) {
            int place = Arrays.binarySearch(BOUND_NANOS, nanos);
            counts[place < 0 ? ~place : place].increment();
            // The clock of another replica can make a stored job's age negative.
            totalNanos.add((double) Math.max(0, nanos));
        }
    }

    private final String name;
    private final String description;
    private final String label;
    private final Map<String, Series> byValue = new ConcurrentSkipListMap<>();

    Histograms(String name, String description, String label) {
        this.name = name;
        this.description = description;
        this.label = label;
    }

    /** The caller bounds the number of values. */
    Series of(String value) {
        return byValue.computeIfAbsent(value, _ -> new Series());
    }

    @Override
    public List<MetricFamilySamples> collect() {
        List<MetricFamilySamples.Sample> samples = new ArrayList<>();
        byValue.forEach((value, series) -> samples.addAll(samplesOf(
                name,
                List.of(label),
                List.of(value),
                BOUND_SECONDS,
                Stream.of(series.counts).mapToLong(LongAdder::sum).toArray(),
                series.totalNanos.sum() / NANOSECONDS_PER_SECOND)));
        return List.of(new MetricFamilySamples(name, Type.HISTOGRAM, description, samples));
    }

    /** The samples of one histogram. The last of the counts is for what lies beyond the bounds. */
    static List<MetricFamilySamples.Sample> samplesOf(
            String name, List<String> labels, List<String> values, double[] bounds, long[] counts, double sum) {
        List<MetricFamilySamples.Sample> samples = new ArrayList<>();
        double count = 0;
        for (int bucket = 0; bucket < counts.length; bucket++) {
            count += (double) counts[bucket];
            double bound = bucket < bounds.length ? bounds[bucket] : Double.POSITIVE_INFINITY;
            samples.add(new MetricFamilySamples.Sample(
                    name + "_bucket", with(labels, "le"), with(values, doubleToGoString(bound)), count));
        }
        samples.add(new MetricFamilySamples.Sample(name + "_count", labels, values, count));
        samples.add(new MetricFamilySamples.Sample(name + "_sum", labels, values, sum));
        return samples;
    }

    static List<String> with(List<String> labels, String last) {
        return Stream.concat(labels.stream(), Stream.of(last)).toList();
    }
}
