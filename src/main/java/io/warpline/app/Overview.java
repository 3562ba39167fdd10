package io.warpline.app;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.microprofile.config.Config;

/** The first lines of the log, which show at once when a setting has not arrived. They repeat no secret. */
final class Overview {
    private Overview() {}

    static List<String> of(Settings settings, Config config) {
        return List.of(
                "Authentication: " + authentication(settings) + ".",
                "Store: " + store(settings) + ".",
                "Kafka: " + broker(settings, config) + ".");
    }

    private static String authentication(Settings settings) {
        List<String> ways = new ArrayList<>();
        settings.apiKeys().ifPresent(_ -> ways.add("API keys from WARPLINE_API_KEYS"));
        settings.apiKeysFile().ifPresent(file -> ways.add("API keys from " + file.toAbsolutePath()));
        settings.oidcIssuer().ifPresent(issuer -> ways.add("tokens from " + issuer));
        return ways.isEmpty() ? "none, so every client is the tenant 'default'" : String.join(", and ", ways);
    }

    private static String store(Settings settings) {
        String folder = settings.dataDir().toAbsolutePath().toString();
        return settings.databaseUrl()
                .map(url -> "PostgreSQL at " + StringUtils.substringBetween(url + "?", "//", "?")
                        + ", with payloads in " + settings.payloads().orElse(folder))
                .orElse("SQLite in " + folder);
    }

    private static String broker(Settings settings, Config config) {
        return config.getOptionalValue("kafka.bootstrap.servers", String.class)
                .filter(StringUtils::isNotBlank)
                .map(servers -> "jobs from the topic " + settings.kafkaJobsTopic() + " at " + servers)
                .orElse("off, since KAFKA_BOOTSTRAP_SERVERS is not set");
    }
}
