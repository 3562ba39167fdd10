package io.warpline.kafka.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.job.JobStatus;
import io.warpline.problem.Problem;
import io.warpline.service.admission.Answer;
import io.warpline.service.background.BackgroundJob;
import io.warpline.wire.Format;
import io.warpline.wire.bytes.ResultBody;
import io.warpline.wire.bytes.Segments;
import io.warpline.wire.json.ProblemDocument;
import io.warpline.wire.json.StatusDocument;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** The value of a result record, and the headers that say what it is. */
@SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
public record Reply(List<Header> headers, byte[] value) {
    /** Empty if the outputs take more than {@code maxBytes}. */
    public static Optional<Reply> ofOutputs(BackgroundJob.Succeeded end, long maxBytes) {
        List<MemorySegment> pieces = new ArrayList<>();
        long sizeBytes = 0;
        try (ResultBody body = end.format().bodyOf(end.answer().result())) {
            while (body.hasNext()) {
                pieces.add(body.next());
                sizeBytes += pieces.getLast().byteSize();
                if (sizeBytes > maxBytes) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(new Reply(headersOf(end.answer(), end.format()), Segments.join(pieces)));
    }

    /** For outputs that are in the store of {@code replica}, which is a host and a port. */
    public static Reply ofKept(Answer answer, JobStatus status, String replica) {
        List<Header> headers = headersOf(answer, Format.JSON);
        headers.add(header("location", status.location()));
        headers.add(header("replica", replica));
        return new Reply(headers, (StatusDocument.of(status) + "\n").getBytes(UTF_8));
    }

    public static Reply of(Problem problem) {
        return new Reply(
                List.of(
                        header("state", "failed"),
                        header("content-type", ProblemDocument.MEDIA_TYPE),
                        header("code", problem.code().label())),
                ProblemDocument.of(problem));
    }

    public static Header header(String name, String value) {
        return new RecordHeader(name, value.getBytes(UTF_8));
    }

    private static List<Header> headersOf(Answer answer, Format format) {
        List<Header> headers = new ArrayList<>(List.of(
                header("state", "succeeded"),
                header("content-type", format.mediaType()),
                header("device", answer.result().deviceId())));
        String names = answer.result().namesHeader();
        if (names != null) {
            headers.add(header("outputs", names));
        }
        String revision = answer.revision();
        if (revision != null) {
            headers.add(header("revision", revision));
        }
        return headers;
    }
}
