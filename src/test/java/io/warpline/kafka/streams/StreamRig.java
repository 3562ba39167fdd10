package io.warpline.kafka.streams;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Bodies.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.warpline.testing.Broker;
import io.warpline.testing.Message;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One stream of running totals, from {@code NAME.in} to {@code NAME.out}. A record is a number, or several to add up. */
public record StreamRig(Broker broker, RunningService service, String name) {
    public static final String TOTAL = """
            {'inputs': ['x', 'total'], 'params': {'gain': 1}, 'outputs': {'next': 'next', 'x': 'scaled'},
             'steps': [{'id': 'scaled', 'op': 'multiply', 'inputs': ['x', '$gain']}, {'id': 'sum', 'op': 'sum', 'inputs': ['scaled']},
                       {'id': 'next', 'op': 'add', 'inputs': ['total', 'sum']}]}""";

    public static final String DOCUMENT = """
            {'pipeline': 'total', 'source': {'topic': '#.in'}, 'inputs': {'x': {}}, 'state': {'total': {'initial': 0, 'next': 'next'}},
             'sinks': [{'topic': '#.out', 'outputs': ['next']}]}""";

    /** Makes its topics, and saves its pipeline. */
    public static StreamRig prepare(Broker broker, RunningService service, String name) throws Exception {
        broker.create(name + ".in", 2, Map.of());
        broker.create(name + ".out", 1, Map.of());
        assertThat(service.put("/v1/pipelines/total", json(TOTAL)).status).isIn(200, 201);
        return new StreamRig(broker, service, name);
    }

    public String path() {
        return "/v1/streams/" + name;
    }

    /** The usual document, with each text replaced by the one that follows it. */
    public byte[] document(String... changes) {
        String document = DOCUMENT;
        for (int index = 0; index < changes.length; index += 2) {
            assertThat(document).contains(changes[index]);
            document = document.replace(changes[index], changes[index + 1]);
        }
        return json(document.replace("#", name));
    }

    public Reply save(String... changes) {
        return service.put(path(), document(changes));
    }

    public void send(String key, String... values) {
        for (String value : values) {
            var _ = broker.producer.send(Broker.record(name + ".in", key, value == null ? null : text(value)));
        }
        broker.producer.flush();
    }

    public JsonNode status() {
        return service.get(path()).ok().json().get("status");
    }

    public void awaitStatus(String field, Object value) {
        await().untilAsserted(() -> assertThat(status().get(field).asText())
                .as(() -> status().toString())
                .isEqualTo(value.toString()));
    }

    public void awaitFailure(String words) {
        await().untilAsserted(() -> assertThat(status().toString()).contains("\"failing\"", words));
    }

    /** All that the sink has, once the stream has caught up. */
    public List<Message> results() {
        awaitStatus("lag", 0);
        return broker.readCommitted(name + ".out");
    }

    public List<Integer> totalsOf(String key) {
        return results().stream()
                .filter(message -> key.equals(message.key()))
                .map(message -> message.json().get("next").asInt())
                .toList();
    }

    /** Of this stream, among a broker's topics or groups. */
    public Optional<String> ownAmong(Collection<String> names) {
        return names.stream()
                .filter(each -> each.contains(".streams." + name + "."))
                .findAny();
    }
}
