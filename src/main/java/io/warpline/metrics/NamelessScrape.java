package io.warpline.metrics;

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

/** Every series, summed over tenants and over saved pipelines, so that it has no name that a user chose. */
public final class NamelessScrape {
    private static final Set<String> OPERATIONS = Set.copyOf(Catalogue.NAMES);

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
        family.samples.forEach(sample -> sums.merge(withoutNames(sample), sample.value, Double::sum));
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
            if (!label.equals("tenant")) {
                labels.add(label);
                values.add(label.equals("op") && !OPERATIONS.contains(value) ? LinkedRoutine.UNLABELLED : value);
            }
        }
        return new Series(sample.name, labels, values);
    }
}
