package io.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** A record that was read from Kafka. */
public record Message(ConsumerRecord<byte[], byte[]> record) {
    public String key() {
        return record.key() == null ? null : new String(record.key(), UTF_8);
    }

    public String header(String name) {
        Header header = record.headers().lastHeader(name);
        return header == null ? null : new String(header.value(), UTF_8);
    }

    public JsonNode json() {
        return new Reply(200, Map.of(), record.value()).json();
    }

    /** As the HTTP response that it stands for. */
    public Reply reply() {
        Reply body = new Reply(200, Map.of("content-type", header("content-type")), record.value());
        if (header("state").equals("succeeded")) {
            return body;
        }
        assertThat(header("state")).isEqualTo("failed");
        assertThat(header("code")).isEqualTo(body.json().get("code").asText());
        return new Reply(body.json().get("status").asInt(), body.headers, body.body);
    }
}
