package io.warpline.service.streams;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which topics a tenant's streams may read and write. The brokers see one client for all tenants, so their own rules cannot say.
 *
 * @param allowed a regular expression, in which <code>{tenant}</code> stands for the tenant's name. Null allows all.
 * @param keyHolders gives the tenants that have API keys. Those that tokens name cannot be known ahead.
 * @param isReserved whether a topic is Warpline's own
 */
public record TopicRule(@Nullable String allowed, Supplier<Set<String>> keyHolders, Predicate<String> isReserved) {
    private static final String TENANT = "{tenant}";

    /** No topic's name has a space, so a topic that this tenant may use is meant for all. */
    private static final String ANYONE = " ";

    /** Kafka's own, such as the one with every group's offsets. */
    private static final String INTERNAL_PREFIX = "__";

    /** The regular expression for one tenant, whose name matches only itself. */
    public static String expressionOf(String allowed, String tenant) {
        return allowed.replace(TENANT, "(?:" + Pattern.quote(tenant) + ")");
    }

    /** Throws a {@link Problem} unless the stream keeps to it. */
    void check(String tenant, StreamDefinition stream) {
        check(tenant, stream.source().topic());
        stream.sinks().forEach(sink -> check(tenant, sink.topic()));
    }

    private void check(String tenant, String topic) {
        if (isReserved.test(topic) || topic.startsWith(INTERNAL_PREFIX)) {
            throw Problem.invalid("The topic %s is Warpline's or Kafka's own, so no stream may use it.", topic);
        }
        if (allowed == null || matches(ANYONE, topic)) {
            return;
        }
        if (!matches(tenant, topic)) {
            throw forbidden(tenant, topic, "Its name must match " + allowed.replace(TENANT, tenant));
        }
        if (hasRival(tenant, topic)) {
            throw forbidden(tenant, topic, "The same name would do for another tenant");
        }
    }

    /**
     * The topic {@code a.b.c} matches for the tenants {@code a} and {@code a.b} alike. It is the second's if that has an API key. Otherwise
     * nothing would tell the first to keep out, so the second may not use it.
     */
    private boolean hasRival(String tenant, String topic) {
        Set<String> known = keyHolders.get();
        Stream<String> longer =
                known.stream().filter(other -> other.length() > tenant.length() && topic.contains(other));
        Stream<String> shorter = IntStream.range(1, known.contains(tenant) ? 0 : tenant.length())
                .mapToObj(length -> tenant.substring(0, length));
        return Stream.concat(longer, shorter).anyMatch(other -> matches(other, topic));
    }

    private boolean matches(String tenant, String topic) {
        return topic.matches(expressionOf(requireNonNull(allowed), tenant));
    }

    private static Problem forbidden(String tenant, String topic, String reason) {
        return Problem.of(
                Code.FORBIDDEN,
                "The streams of the tenant %s may not use the topic %s. %s (WARPLINE_KAFKA_STREAM_TOPICS).",
                Problem.quote(tenant),
                topic,
                reason);
    }
}
