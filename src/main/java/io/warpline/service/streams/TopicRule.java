package io.warpline.service.streams;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which topics a tenant's streams may read and write. The brokers see one client for all tenants, so their own rules cannot say.
 *
 * @param allowed a regular expression, in which <code>{tenant}</code> stands for the tenant's name. Null allows all.
 * @param isReserved whether a topic is Warpline's own
 */
public record TopicRule(@Nullable String allowed, Predicate<String> isReserved) {
    private static final String TENANT = "{tenant}";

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
        if (allowed != null && !topic.matches(expressionOf(allowed, tenant))) {
            throw Problem.of(
                    Code.FORBIDDEN,
                    "The streams of the tenant %s may not use the topic %s. Its name must match %s (WARPLINE_KAFKA_STREAM_TOPICS).",
                    Problem.quote(tenant),
                    topic,
                    allowed);
        }
    }
}
