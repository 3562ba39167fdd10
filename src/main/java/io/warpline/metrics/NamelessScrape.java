package io.warpline.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.common.TextFormat;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.catalogue.Catalogue;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Every series, summed over tenants, streams and saved pipelines, so that it has no name that a user chose. */
public final class NamelessScrape {
    private static final Set<String> OPERATIONS = Set.copyOf(Catalogue.NAMES);
    private static final Set<String> NAME_LABELS = Set.of("tenant", "stream");

    /** Counts whose series can go. Their sum must keep what those had counted, or Prometheus would take its fall for a restart. */
    static final class ShrinkingFamily extends MetricFamilySamples {
        private final List<Sample> departed;

        ShrinkingFamily(String name, Collector.Type type, String help, List<Sample> samples, List<Sample> departed) {
            super(name, type, help, samples);
            this.departed = departed;
        }
    }

    private record Series(String name, List<String> labels, List<String> values) {}

    private NamelessScrape() {}

    /** The text of a scrape, in one of {@link TextFormat}'s content types. */
    public static String of(CollectorRegistry registry, String contentType) {
        List<MetricFamilySamples> families = Collections.list(registry.metricFamilySamples()).stream()
                .map(NamelessScrape::sum)
                .toList();
        StringWriter text = new StringWriter();
        try {
            TextFormat.writeFormat(contentType, text, Collections.enumeration(families));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static MetricFamilySamples sum(MetricFamilySamples family) {
        Map<Series, Double> sums = new LinkedHashMap<>();
        List<Sample> departed = family instanceof ShrinkingFamily shrinking ? shrinking.departed : List.of();
        Stream.concat(family.samples.stream(), departed.stream())
                .forEach(sample -> sums.merge(withoutNames(sample), sample.value, Double::sum));
        List<Sample> samples = new ArrayList<>();
        sums.forEach((series, sum) -> samples.add(new Sample(series.name(), series.labels(), series.values(), sum)));
        return new MetricFamilySamples(family.name, family.unit, family.type, family.help, samples);
    }

    private static Series withoutNames(Sample sample) {
        List<String> labels = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (int place = 0; place < sample.labelNames.size(); place++) {
            String label = sample.labelNames.get(place);
            String value = sample.labelValues.get(place);
            if (!NAME_LABELS.contains(label)) {
                labels.add(label);
                values.add(label.equals("op") && !OPERATIONS.contains(value) ? LinkedRoutine.UNLABELLED : value);
            }
        }
        return new Series(sample.name, labels, values);
    }
}
