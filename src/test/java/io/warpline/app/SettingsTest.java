package io.warpline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.warpline.device.StartupException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final String DATABASE = "WARPLINE_DATABASE_URL=jdbc:postgresql://db:5432/jobs";

    @ParameterizedTest
    @CsvSource({
        "WARPLINE_API_KEY, WARPLINE_API_KEYS",
        "WARPLINE_APIKEYS, WARPLINE_API_KEYS",
        "WRAPLINE_API_KEYS, WARPLINE_API_KEYS",
        "WARPLNE_API_KEYS, WARPLINE_API_KEYS",
        "WARP_LINE_API_KEYS, WARPLINE_API_KEYS",
        "WARPLINE_API_KEY_FILE, WARPLINE_API_KEYS_FILE",
        "WARPLINE_API_KEYS_PATH, WARPLINE_API_KEYS_FILE",
        "WARPLINE_OIDC_ISSUER_URL, WARPLINE_OIDC_ISSUER",
        "WARPLINE_DATABSE_URL, WARPLINE_DATABASE_URL",
        "WARPLINE_DATABASE_URI, WARPLINE_DATABASE_URL",
        "WARPLINE_DATABASE, WARPLINE_DATABASE_URL",
        "WARPLINE_DB_URL, WARPLINE_DATABASE_URL",
        "WARPLINE_DATABASE_USERNAME, WARPLINE_DATABASE_USER",
        "WARPLINE_DEVICE, WARPLINE_DEVICES",
        "WARPLINE_JOBS_MAX, WARPLINE_MAX_JOBS",
        "WARPLINE_RETENTION_DAYS, WARPLINE_RETENTION"
    })
    void aNearMissStopsTheStart(String written, String meant) {
        assertThatThrownBy(() -> read(written + "=a:secret"))
                .isInstanceOf(StartupException.class)
                .hasMessage(written + " is not a setting. Did you mean " + meant + "?");
    }

    @Test
    void theVariablesOfOtherProgramsPass() {
        Stream<String> others = Stream.of("""
            PORT URL KEY HOST HOME VERSION IMAGE RELEASE SOCKET TEST_SERVERS TEST_APP BROKER_DIR BROKER_JARS SERVICE_HOST \
            SERVICE_PORT SERVICE_PORT_HTTP PORT_8080_TCP PORT_8080_TCP_ADDR DATABASE_PORT DATABASE_SERVICE_HOST METRICS_PORT \
            DB_PORT_5432_TCP_PROTO RETENTION_DAYS""".split(" "));
        Stream<String> variables = Stream.concat(
                others.map(name -> "WARPLINE_" + name + "=tcp://10.0.0.1:8080"),
                Stream.of("WARPLINE_RETENTION=7d", "DATABASE_URL=postgres://db", "API_KEYS=${"));
        assertThat(read(variables.toArray(String[]::new)).retention()).isEqualTo(Duration.ofDays(7));
    }

    @ParameterizedTest
    @CsvSource({
        "2147483648, 2147483648",
        "2G, 2147483648",
        "2g, 2147483648",
        "2GB, 2147483648",
        "2Gi, 2147483648",
        "'2 GiB\r', 2147483648",
        "1.5G, 1610612736",
        "512B, 512",
        "0.5k, 512",
        "3T, 3298534883328"
    })
    void ordinarySizesAreRead(String text, long sizeBytes) {
        Settings settings = read(
                "WARPLINE_MAX_REQUEST_SIZE=" + text, "WARPLINE_HOST_MEMORY=" + text, "WARPLINE_DEVICE_MEMORY=" + text);
        assertThat(settings.maxRequestSize()).isEqualTo(sizeBytes);
        assertThat(settings.hostMemory()).contains(sizeBytes);
        assertThat(Ceilings.ofGpu(settings).bytesOf(Long.MAX_VALUE)).isEqualTo(sizeBytes);
    }

    @ParameterizedTest
    @CsvSource({"0, PT0S", "500ms, PT0.5S", "90s, PT90S", "1h30m, PT90M", "7d, P7D", "PT1M, PT1M"})
    void durationsAreReadWithTheirUnits(String text, Duration duration) {
        assertThat(read("WARPLINE_SHUTDOWN_GRACE=" + text).shutdownGrace()).isEqualTo(duration);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        RETENTION          | 7            | with its unit
        RETENTION          | 1.5          | with its unit
        RETENTION          | a week       | with its unit
        LEASE              | 10ms         | 1s or more
        SHUTDOWN_GRACE     | -1s          | negative
        MAX_REQUEST_SIZE   | lots         | Give a size
        MAX_REQUEST_SIZE   | 1.5          | Give a size
        MAX_REQUEST_SIZE   | 1,5G         | Give a size
        MAX_REQUEST_SIZE   | 8E           | under 8E
        MAX_REQUEST_SIZE   | 0            | greater than 0
        HOST_MEMORY        | 0G           | greater than 0
        DEVICE_MEMORY      | 150%         | a share
        MAX_JOBS           | 16k          | whole number
        SMALL_LANES        | 0            | greater than 0
        TENANT_SHARE       | 101          | 100
        JSON_LOGS          | ture         | true or false
        S3_ENDPOINT        | minio:9000   | https://
        KAFKA_JOBS_TOPIC   | two words    | letters
        KAFKA_REPLY_TOPICS | replies(     | regular expression
        PRELOAD_TENANTS    | a,b\u0007c   | control character
        PRELOAD_DIR        | ${ABSENT}/in | not set
        """)
    void aBadValueIsRefusedInItsVariablesName(String name, String text, String advice) {
        assertThatThrownBy(() -> read("WARPLINE_" + name + "=" + text))
                .hasMessageStartingWith("WARPLINE_" + name + " cannot be '")
                .hasMessageContaining(advice)
                .hasMessageNotContaining("SRCFG");
    }

    @ParameterizedTest
    @CsvSource({
        "WARPLINE_OIDC_ISSUER=https://issuer.example, WARPLINE_OIDC_AUDIENCE",
        "WARPLINE_PAYLOADS=s3://bucket, WARPLINE_DATABASE_URL",
        "WARPLINE_DATABASE_PASSWORD=secret, WARPLINE_DATABASE_URL",
        "WARPLINE_DATABASE_URL=postgres://user:secret@db/jobs, jdbc:postgresql://HOST",
        "WARPLINE_KAFKA_RESULTS_TOPIC=warpline.jobs, three different"
    })
    void settingsThatDoNotFitTogetherAreRefused(String variable, String words) {
        assertThatThrownBy(() -> read(variable)).hasMessageContaining(words).hasMessageNotContaining("secret");
    }

    @Test
    void allFaultsAreReportedAtOnce() {
        assertThatThrownBy(() -> read("WARPLINE_API_KEY=a:b", "WARPLINE_LEASE=15", "WARPLINE_MAX_JOBS=many"))
                .hasMessageContainingAll("WARPLINE_API_KEY ", "WARPLINE_LEASE ", "WARPLINE_MAX_JOBS ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DATABASE_URL", "API_KEYS", "API_KEYS_FILE", "OIDC_ISSUER", "DATA_DIR"})
    void anEmptyValueDoesNotFallBackInSilence(String name) {
        assertThatThrownBy(() -> read("WARPLINE_" + name + "="))
                .hasMessageStartingWith("WARPLINE_" + name + " is empty");
    }

    @Test
    void anEmptyValuePassesWhereNothingIsLostByIt() {
        assertThat(read("WARPLINE_API_KEYS=", "WARPLINE_API_KEYS_FILE=keys", "WARPLINE_PRELOAD_DIR=")
                        .preloadDir())
                .isEmpty();
        assertThat(read("WARPLINE_API_KEYS=", "WARPLINE_ALLOW_UNAUTHENTICATED=true")
                        .authenticates())
                .isFalse();
        assertThatThrownBy(() -> read(DATABASE, "WARPLINE_PAYLOADS="))
                .hasMessageContaining("WARPLINE_PAYLOADS is empty");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pa$$w0rd", "${HOME}", "a${b", "012345", "back\\$slash,comma"})
    void secretsAreTakenAsWritten(String secret) {
        Settings settings = read(
                "HOME=/home/warpline",
                "WARPLINE_DATA_DIR=${HOME}/data",
                DATABASE + "?password=" + secret,
                "WARPLINE_DATABASE_USER=" + secret,
                "WARPLINE_DATABASE_PASSWORD= " + secret,
                "WARPLINE_METRICS_KEY=" + secret + "\n");
        assertThat(settings.databaseUrl().orElseThrow()).endsWith("=" + secret);
        assertThat(settings.databaseUser()).contains(secret);
        assertThat(settings.databasePassword()).contains(" " + secret);
        assertThat(settings.metricsKey()).contains(secret);
        assertThat(settings.dataDir()).isEqualTo(Path.of("/home/warpline/data"));
    }

    @Test
    void theOverviewSaysWhatIsInUseAndRepeatsNoSecret() {
        Config config = environment(
                "WARPLINE_API_KEYS=north:secret",
                DATABASE + "?password=secret",
                "WARPLINE_PAYLOADS=s3://bucket/jobs",
                "KAFKA_BOOTSTRAP_SERVERS=broker:9092");
        assertThat(Overview.of(SettingsReader.read(config), config))
                .containsExactly(
                        "Authentication: API keys from WARPLINE_API_KEYS.",
                        "Store: PostgreSQL at db:5432/jobs, with payloads in s3://bucket/jobs.",
                        "Kafka: jobs from the topic warpline.jobs at broker:9092.");
    }

    private static Settings read(String... variables) {
        return SettingsReader.read(environment(variables));
    }

    private static Config environment(String... variables) {
        Map<String, String> values = Stream.of(variables)
                .map(variable -> variable.split("=", 2))
                .collect(Collectors.toMap(sides -> sides[0], sides -> sides[1]));
        return new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withSources(new EnvConfigSource(values, EnvConfigSource.ORDINAL))
                .build();
    }
}
