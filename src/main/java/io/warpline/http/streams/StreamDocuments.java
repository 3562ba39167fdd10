package io.warpline.http.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.util.RawValue;
import io.vertx.core.json.Json;
import io.warpline.problem.Names;
import io.warpline.service.registry.SavedStream;
import io.warpline.service.streams.StreamStatus;
import io.warpline.service.streams.Streams;
import io.warpline.stream.StreamDefinition;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON of the answers about streams. */
final class StreamDocuments {
    record ProblemEntry(String code, String detail, String at) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Status(
            String state,
            @Nullable Long lag,
            @Nullable Long keys,
            int partitions,
            int restoring,
            long records,
            long deadLetters,
            long stateBytes,
            long maxStateBytes,
            @Nullable ProblemEntry problem) {
        static Status of(StreamStatus status) {
            StreamStatus.LastProblem last = status.problem();
            return new Status(
                    Names.lower(status.state().name()),
                    status.lag(),
                    status.keys(),
                    status.partitions(),
                    status.restoring(),
                    status.records(),
                    status.deadLetters(),
                    status.stateBytes(),
                    status.maxStateBytes(),
                    last == null
                            ? null
                            : new ProblemEntry(
                                    last.problem().code().label(),
                                    last.problem().detail(),
                                    last.at().toString()));
        }
    }

    /** A damaged stream has only its name and its status. */
    record Entry(String name, String pipeline, String source, List<String> sinks, Status status) {
        static Entry of(SavedStream stream, StreamStatus status) {
            if (stream.isDamaged()) {
                return new Entry(stream.key().name(), "", "", List.of(), Status.of(status));
            }
            StreamDefinition definition = stream.definition();
            return new Entry(
                    stream.key().name(),
                    definition.pipeline(),
                    definition.source().topic(),
                    definition.sinks().stream()
                            .map(StreamDefinition.Sink::topic)
                            .toList(),
                    Status.of(status));
        }
    }

    record Listing(List<Entry> streams) {}

    /** {@code value} is the JSON that would be written, or for .npy its bytes in Base64. */
    record Written(String topic, Object value) {
        static Written of(Streams.Result result) {
            return new Written(
                    result.sink().topic(),
                    result.sink().format() == StreamDefinition.Format.JSON
                            ? new RawValue(new String(result.value(), UTF_8))
                            : Base64.getEncoder().encodeToString(result.value()));
        }
    }

    record Trial(List<Written> sinks) {}

    private StreamDocuments() {}

    /** The document as it was saved, with every digit of its numbers, between its name and its status. */
    static RawValue of(SavedStream stream, StreamStatus status) {
        String fields = stream.json().substring(1, stream.json().length() - 1);
        return new RawValue(Stream.of(
                        "\"name\":" + Json.encode(stream.key().name()),
                        fields,
                        "\"status\":" + Json.encode(Status.of(status)))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(",", "{", "}")));
    }
}
