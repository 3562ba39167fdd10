package io.warpline.kafka.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollLimitTest {
    @ParameterizedTest
    @CsvSource({"200, 1, 1", "1, 200, 1", "1, 1, 200"})
    void aRecordThatFillsAPollPassesWholeAndEndsIt(int keyBytes, int valueBytes, int headerBytes) {
        PollLimit limit = new PollLimit();
        for (int poll = 0; poll < 2; poll++) {
            limit.beginPoll(100);
            Headers headers = new RecordHeaders().add("note", new byte[headerBytes]);
            assertThat(limit.deserialize("in", headers, new byte[keyBytes])).hasSize(keyBytes);
            assertThat(limit.deserialize("in", headers, new byte[valueBytes])).hasSize(valueBytes);
            assertThatThrownBy(() -> limit.deserialize("in", new RecordHeaders(), new byte[1]))
                    .isInstanceOf(SerializationException.class);
        }
    }
}
