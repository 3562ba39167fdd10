package io.warpline.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.junit.jupiter.api.Test;

class ClientSettingsTest {
    @Test
    void everyClientGetsValuesAsTheyWereWritten() {
        ClientSettings settings = of(Map.of(
                "KAFKA_SSL_KEY_PASSWORD", "012345",
                "KAFKA_SSL_KEYSTORE_PASSWORD", "pa$$w0rd${x}\\$",
                "KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM", ""));
        assertThat(allOf(settings))
                .allSatisfy(client -> assertThat(client)
                        .containsEntry("ssl.key.password", "012345")
                        .containsEntry("ssl.keystore.password", "pa$$w0rd${x}\\$")
                        .containsEntry("ssl.endpoint.identification.algorithm", ""));
    }

    @Test
    void theOperatorOverridesDefaultsButNotWhatTheGuaranteesRestOn() {
        ClientSettings settings = of(Map.of(
                "KAFKA_GROUP_ID", "007",
                "KAFKA_ACKS", "0",
                "KAFKA_ENABLE_AUTO_COMMIT", "true",
                "KAFKA_GROUP_PROTOCOL", "consumer"));
        assertThat(settings.member("jobs"))
                .containsEntry("group.id", "007")
                .containsEntry("enable.auto.commit", "false")
                .doesNotContainKeys("session.timeout.ms", "partition.assignment.strategy");
        assertThat(settings.reader("reader")).doesNotContainKeys("group.id", "group.protocol");
        assertThat(settings.producer("results", ProducerKind.ORDINARY)).containsEntry("acks", "all");
    }

    /** The limits are those of Microsoft's "Recommended configurations for Apache Kafka clients". */
    @Test
    void theDefaultsAreWithinTheLimitsOfAzureEventHubs() {
        ClientSettings settings = of(Map.of("KAFKA_BOOTSTRAP_SERVERS", "127.0.0.1:9092"));
        for (Map<String, Object> client : allOf(settings)) {
            for (String name : List.of("connections.max.idle.ms", "metadata.max.age.ms")) {
                assertThat(Long.parseLong(client.get(name).toString())).isLessThan(240_000);
            }
        }
        ProducerConfig producer = new ProducerConfig(settings.producer("results", ProducerKind.ORDINARY));
        assertThat(producer.getInt("max.request.size")).isLessThan(1_046_528);
        assertThat(producer.getInt("request.timeout.ms")).isGreaterThan(20_000);
        assertThat(producer.getString("compression.type")).isEqualTo("none");
    }

    private static List<Map<String, Object>> allOf(ClientSettings settings) {
        return List.of(
                settings.admin(),
                settings.member("jobs"),
                settings.reader("reader"),
                settings.producer("results", ProducerKind.ORDINARY));
    }

    private static ClientSettings of(Map<String, String> environment) {
        return new ClientSettings(new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withSources(new EnvConfigSource(environment, EnvConfigSource.ORDINAL))
                .build());
    }
}
