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
        byValue.forEach((value, series) -> {
            double count = 0;
            for (int bucket = 0; bucket < series.counts.length; bucket++) {
                count += series.counts[bucket].doubleValue();
                double bound = bucket < BOUND_NANOS.length
                        ? BOUND_NANOS[bucket] / NANOSECONDS_PER_SECOND
                        : Double.POSITIVE_INFINITY;
                samples.add(new MetricFamilySamples.Sample(
                        name + "_bucket", List.of(label, "le"), List.of(value, doubleToGoString(bound)), count));
            }
            samples.add(sample("_count", value, count));
            samples.add(sample("_sum", value, series.totalNanos.sum() / NANOSECONDS_PER_SECOND));
        });
        return List.of(new MetricFamilySamples(name, Type.HISTOGRAM, description, samples));
    }

    private MetricFamilySamples.Sample sample(String suffix, String value, double amount) {
        return new MetricFamilySamples.Sample(name + suffix, List.of(label), List.of(value), amount);
    }
}
