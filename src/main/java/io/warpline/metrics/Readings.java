package io.warpline.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Registers meters that are read at each scrape, all with the same labels. */
record Readings(MeterRegistry registry, Tags tags) {
    Readings with(String... namesAndValues) {
        return new Readings(registry, tags.and(namesAndValues));
    }

    void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value).description(description).tags(tags).register(registry);
    }

    /** The meter holds its object weakly, so that is the registry. */
    void counter(String name, String description, DoubleSupplier value) {
        FunctionCounter.builder(name, registry, _ -> value.getAsDouble())
                .description(description)
                .tags(tags)
                .register(registry);
    }
}
