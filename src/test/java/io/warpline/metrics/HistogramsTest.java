package io.warpline.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.prometheus.client.CollectorRegistry;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HistogramsTest {
    private final CollectorRegistry registry = new CollectorRegistry();

    @Test
    void bucketsIncludeTheirBoundsAndAllThatIsBelow() {
        Histograms histograms = new Histograms("wait_seconds", "Waits", "op").register(registry);
        LongStream.of(25_000, 25_001, 1_000_000, 61_000_000_000L).forEach(histograms.of("sum")::record);
        histograms.of("fft").record(1);

        assertThat(Stream.of("2.5E-5", "1.0E-4", "2.5E-4", "0.001", "60.0", "+Inf")
                        .map(bound -> registry.getSampleValue(
                                "wait_seconds_bucket", new String[] {"op", "le"}, new String[] {"sum", bound})))
                .containsExactly(1.0, 2.0, 2.0, 3.0, 3.0, 4.0);
        assertThat(Stream.of("wait_seconds_count", "wait_seconds_sum")
                        .map(name -> registry.getSampleValue(name, new String[] {"op"}, new String[] {"sum"})))
                .containsExactly(4.0, 61.001050001);
    }
}
