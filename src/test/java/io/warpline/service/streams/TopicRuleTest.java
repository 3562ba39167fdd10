package io.warpline.service.streams;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.warpline.stream.StreamDefinition;
import io.warpline.wire.json.StreamReader;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicRuleTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            radar,      radar.frames,        true
            radar,      radar.west.frames,   true
            radar,      radar.east.frames,   false
            radar,      radars.frames,       false
            radar.east, radar.east.frames,   true
            radar.east, radarXeast.frames,   false
            john,       john.smith.frames,   true
            john.smith, john.smith.frames,   false
            john.smith, public.frames,       true
            .*,         radar.frames,        false""")
    void noTopicIsTwoTenantsUnlessItIsEveryones(String tenant, String topic, boolean isAllowed) {
        TopicRule rule = new TopicRule("public\\..*|{tenant}\\..*", () -> Set.of("radar", "radar.east"), _ -> false);
        StreamDefinition stream = StreamReader.read(
                json("{'pipeline': 'p', 'source': {'topic': '" + topic + "'}, 'sinks': [{'topic': 'public.out'}]}"));
        assertThat(catchThrowable(() -> rule.check(tenant, stream)) == null).isEqualTo(isAllowed);
    }
}
