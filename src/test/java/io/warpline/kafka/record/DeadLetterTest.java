package io.warpline.kafka.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Problem;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class DeadLetterTest {
    private static final List<String> NOTES = List.of(
            "stream=levels",
            "stream-tenant=plant",
            "source-topic=sensors",
            "source-partition=3",
            "source-offset=17",
            "source-timestamp=-1",
            "code=invalid-argument",
            "detail=It has no samples.");

    private final Problem problem = Problem.invalid("It has no samples.");

    @Test
    void aStreamsLetterKeepsTheRecordButNoHeaderThatWouldPassForANote() {
        var record =
                recordWith("x-unit", "STREAM", "Stream-Tenant", "code", "step", "omitted", "source-offset", "replays");
        var letter = DeadLetter.ofStream("dead", "plant", "levels", record, problem, true);
        assertThat(letter.key()).isEqualTo(record.key());
        assertThat(letter.value()).isEqualTo(record.value());
        assertThat(headersOf(letter)).containsAll(NOTES).contains("x-unit=7").hasSize(NOTES.size() + 1);
    }

    @Test
    void aStreamsLetterThatIsNotWholeHasNothingOfTheRecord() {
        var letter = DeadLetter.ofStream("dead", "plant", "levels", recordWith("x-unit"), problem, false);
        assertThat(letter.key()).asString(UTF_8).isEqualTo("plant/levels-3-17");
        assertThat(letter.value()).isNull();
        assertThat(headersOf(letter))
                .containsAll(NOTES)
                .contains("omitted=record")
                .hasSize(NOTES.size() + 1);
    }

    @Test
    void aJobsLetterWithNoRoomForNotesStillCannotPassForAStreams() {
        JobRecord job = new JobRecord(recordWith("stream", "Stream-Tenant"), "id", null);
        assertThat(headersOf(DeadLetter.withoutNotes("dead", job))).containsExactly("stream=7");
    }

    private static ConsumerRecord<byte[], byte[]> recordWith(String... headers) {
        var record = new ConsumerRecord<>("sensors", 3, 17, "pump".getBytes(UTF_8), "{}".getBytes(UTF_8));
        Stream.of(headers).forEach(name -> record.headers().add(Reply.header(name, "7")));
        return record;
    }

    private static List<String> headersOf(ProducerRecord<byte[], byte[]> letter) {
        return Stream.of(letter.headers().toArray())
                .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                .toList();
    }
}
