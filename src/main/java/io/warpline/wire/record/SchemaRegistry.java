package io.warpline.wire.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import io.warpline.problem.Problem;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The Avro schemas of a registry that speaks Confluent's API. Any number of threads may share it. */
public final class SchemaRegistry implements AutoCloseable {
    /** For a schema and all that it refers to. */
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    static final int MAX_REFERENCES = 64;

    /** Short, because a schema may reach one of the registry's replicas after its first record has reached us. */
    static final Duration REFUSAL_TIME = Duration.ofSeconds(2);

    private static final int MAX_REFUSALS = 1024;
    private static final int MAX_CACHED_CHARACTERS = 8 << 20;

    /** What a cached schema counts as, besides its text. */
    private static final int ENTRY_CHARACTERS = 256;

    private record Parsed(Schema schema, int characters) {}

    private final RegistryClient client;
    private final Duration timeout;

    /** An id never changes its schema, so none expires, and streams go on through an outage. */
    private final Cache<Integer, Parsed> schemas = Caffeine.newBuilder()
            .maximumWeight(MAX_CACHED_CHARACTERS)
            .<Integer, Parsed>weigher((_, parsed) -> ENTRY_CHARACTERS + parsed.characters())
            .executor(Runnable::run)
            .build();

    private final Cache<Integer, Problem> refusals;

    public SchemaRegistry(URI url, @Nullable String user, @Nullable String password) {
        this(new RegistryClient(url, user, password), TIMEOUT, Ticker.systemTicker());
    }

    SchemaRegistry(RegistryClient client, Duration timeout, Ticker ticker) {
        this.client = client;
        this.timeout = timeout;
        this.refusals = Caffeine.newBuilder()
                .maximumSize(MAX_REFUSALS)
                .expireAfterWrite(REFUSAL_TIME)
                .ticker(ticker)
                .executor(Runnable::run)
                .build();
    }

    /** It fetches outside the cache's locks, so that one slow id holds up no other. Only an outage's problem is retryable. */
    Schema schema(int id) {
        Parsed parsed = schemas.getIfPresent(id);
        if (parsed != null) {
            return parsed.schema();
        }
        Problem refusal = refusals.getIfPresent(id);
        if (refusal != null) {
            throw refusal;
        }
        try {
            parsed = new Fetch().schema(id);
        } catch (Problem problem) {
            if (problem.code().isRetryable()) {
                throw problem;
            }
            refusal = Problem.of(problem.code(), "The record names schema %d. %s", id, problem.detail());
            refusals.put(id, refusal);
            throw refusal;
        }
        schemas.put(id, parsed);
        return parsed.schema();
    }

    @Override
    public void close() {
        client.close();
    }

    /** Collects a schema's text, after those of the schemas that it refers to. */
    private final class Fetch {
        private final long deadlineNanos = System.nanoTime() + timeout.toNanos();
        private final List<String> texts = new ArrayList<>();
        private final Set<String> referred = new HashSet<>();

        Parsed schema(int id) {
            collect("/schemas/ids/" + id, "that schema");
            return new Parsed(
                    AvroSchemas.parse(texts),
                    texts.stream().mapToInt(String::length).sum());
        }

        private void collect(String path, String what) {
            JsonNode answer = client.get(path, what, deadlineNanos);
            String type = answer.path("schemaType").asText("AVRO");
            if (!type.equals("AVRO")) {
                throw Problem.invalid("The type of %s is %s, and only Avro is read.", what, Problem.quote(type));
            }
            answer.path("references").forEach(this::collectReferred);
            texts.add(answer.path("schema").asText());
        }

        private void collectReferred(JsonNode reference) {
            String subject = reference.path("subject").asText();
            int version = reference.path("version").asInt();
            String path = "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20") + "/versions/" + version;
            if (!referred.add(path)) {
                return;
            }
            if (referred.size() > MAX_REFERENCES) {
                throw Problem.invalid("A schema may refer to up to %d others.", MAX_REFERENCES);
            }
            collect(path, "version " + version + " of the subject " + Problem.quote(subject));
        }
    }
}
