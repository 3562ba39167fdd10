package io.warpline.app;

import io.warpline.access.ApiKeys;
import io.warpline.kafka.KafkaClients;
import io.warpline.kafka.streams.StreamContext;
import io.warpline.kafka.streams.StreamNames;
import io.warpline.service.JobService;
import io.warpline.service.streams.StreamListener;
import io.warpline.service.streams.StreamOptions;
import io.warpline.service.streams.TopicRule;
import io.warpline.wire.record.SchemaRegistry;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the settings into what streams need. */
final class StreamWiring {
    private StreamWiring() {}

    static StreamContext contextOf(
            Settings settings,
            @Nullable ApiKeys keys,
            JobService service,
            KafkaClients kafka,
            StreamListener listener) {
        StreamNames names = new StreamNames(kafka.settings.group());
        Set<String> ownTopics =
                Set.of(settings.kafkaJobsTopic(), settings.kafkaResultsTopic(), settings.kafkaDeadLettersTopic());
        StreamOptions options = new StreamOptions(
                new TopicRule(
                        settings.authenticates() ? settings.kafkaStreamTopics() : null,
                        keys == null ? Set::of : keys::tenants,
                        topic -> ownTopics.contains(topic) || names.isChangelog(topic)),
                settings.kafkaSchemaRegistry()
                        .map(url -> new SchemaRegistry(
                                url,
                                settings.kafkaSchemaRegistryUser().orElse(null),
                                settings.kafkaSchemaRegistryPassword().orElse(null)))
                        .orElse(null),
                settings.kafkaMaxResultSize(),
                settings.kafkaStreamStateSize().orElse(Runtime.getRuntime().maxMemory() / 2));
        return new StreamContext(
                service.openStreams(options),
                names,
                kafka.settings,
                kafka.cluster,
                settings.kafkaDeadLettersTopic(),
                settings.kafkaMaxResultSize(),
                listener);
    }
}
