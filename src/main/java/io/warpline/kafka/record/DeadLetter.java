package io.warpline.kafka.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a failed job's record, or of one that a stream refused, with headers that say why it failed and where it came from. Any of
 * those may be missing.
 */
public final class DeadLetter {
    private static final String JOB_ID = "job-id";
    private static final String CODE = "code";
    private static final String DETAIL = "detail";
    private static final String STEP = "step";
    private static final String OMITTED = "omitted";
    private static final String STREAM = "stream";

    /** It alone makes a letter a stream's, since jobs are free to have a header {@code stream}. */
    private static final String STREAM_TENANT = "stream-tenant";

    private static final Set<String> NOTES = Set.of(CODE, DETAIL, STEP, OMITTED, STREAM_TENANT);

    /** The result has the whole. */
    public static final int MAX_DETAIL_LENGTH = 2000;

    public final ConsumerRecord<byte[], byte[]> record;
    private final JobRecord job;

    public DeadLetter(ConsumerRecord<byte[], byte[]> record) {
        this.record = record;
        this.job = new JobRecord(record, "", null);
    }

    /** The job's record with all the notes. */
    public static ProducerRecord<byte[], byte[]> of(String topic, JobRecord job, Problem problem) {
        List<Header> headers = ownHeadersOf(job.record);
        if (job.text(JOB_ID).isEmpty()) {
            headers.add(Reply.header(JOB_ID, job.id));
        }
        headers.addAll(notesOn(job.origin(), problem));
        if (!job.isWhole()) {
            headers.add(Reply.header(OMITTED, "value"));
        }
        return new ProducerRecord<>(topic, null, job.record.key(), job.record.value(), headers);
    }

    /** For a record that only just fitted its topic, and has no room for notes. */
    public static ProducerRecord<byte[], byte[]> withoutNotes(String topic, JobRecord job) {
        List<Header> headers = new ArrayList<>(List.of(job.record.headers().toArray()));
        headers.removeIf(named(STREAM_TENANT));
        return new ProducerRecord<>(topic, null, job.record.key(), job.record.value(), headers);
    }

    /** For a record that the topic takes in no form. It still says where the record is. */
    public static ProducerRecord<byte[], byte[]> notesAlone(String topic, JobRecord job, Problem problem) {
        List<Header> headers = notesOn(job.origin(), problem);
        headers.add(Reply.header(JOB_ID, StringUtils.abbreviate(job.label(), MAX_DETAIL_LENGTH)));
        headers.add(Reply.header(OMITTED, "record"));
        return new ProducerRecord<>(topic, null, job.id.getBytes(UTF_8), null, headers);
    }

    /** A stream's record with all the notes, or the notes alone if the topic has no room for it {@code isWhole}. */
    public static ProducerRecord<byte[], byte[]> ofStream(
            String topic,
            String tenant,
            String stream,
            ConsumerRecord<byte[], byte[]> record,
            Problem problem,
            boolean isWhole) {
        List<Header> headers = isWhole ? ownHeadersOf(record) : new ArrayList<>();
        headers.removeIf(named(STREAM));
        headers.add(Reply.header(STREAM, stream));
        headers.add(Reply.header(STREAM_TENANT, tenant));
        headers.addAll(notesOn(Origin.of(record), problem));
        if (isWhole) {
            return new ProducerRecord<>(topic, null, record.key(), record.value(), headers);
        }
        headers.add(Reply.header(OMITTED, "record"));
        String key = tenant + "/" + stream + "-" + record.partition() + "-" + record.offset();
        return new ProducerRecord<>(topic, null, key.getBytes(UTF_8), null, headers);
    }

    /** Whether it is a stream's, and so holds no job, whatever its other headers say. */
    public boolean isOfStream() {
        return Stream.of(record.headers().toArray()).anyMatch(named(STREAM_TENANT));
    }

    /** Whether the tenant of the jobs may know of it. */
    public boolean isVisibleTo(String jobsTenant) {
        return !isOfStream() || jobsTenant.equals(note(STREAM_TENANT));
    }

    public @Nullable String stream() {
        return isOfStream() ? note(STREAM) : null;
    }

    public @Nullable String jobId() {
        return isOfStream() ? null : note(JOB_ID);
    }

    public @Nullable String op() {
        return isOfStream() ? null : note("op");
    }

    public @Nullable String code() {
        return note(CODE);
    }

    /** An empty set stands for all codes. */
    public boolean hasCodeIn(Set<String> codes) {
        return codes.isEmpty() || codes.contains(job.text(CODE));
    }

    public @Nullable String detail() {
        return note(DETAIL);
    }

    public @Nullable String step() {
        return note(STEP);
    }

    public Optional<Origin> origin() {
        return Origin.read(job::text);
    }

    /** Whether it holds all of the job. */
    public boolean isWhole() {
        return note(OMITTED) == null;
    }

    /** The job again, with its origin, and with {@code defaultJobId} if the letter names no id. */
    public ProducerRecord<byte[], byte[]> replayOn(String jobsTopic, @Nullable String defaultJobId) {
        if (isOfStream()) {
            throw new IllegalStateException("A stream's record must never run as a job.");
        }
        List<Header> headers = ownHeadersOf(record);
        if (jobId() == null && defaultJobId != null) {
            headers.add(Reply.header(JOB_ID, defaultJobId));
        }
        origin().ifPresent(origin -> headers.addAll(origin.replayed().headers()));
        return new ProducerRecord<>(jobsTopic, null, record.key(), record.value(), headers);
    }

    private @Nullable String note(String name) {
        String text = job.text(name);
        return text.isEmpty() ? null : text;
    }

    private static Predicate<Header> named(String name) {
        return header -> Names.lower(header.key()).equals(name);
    }

    private static List<Header> ownHeadersOf(ConsumerRecord<byte[], byte[]> record) {
        List<Header> headers = new ArrayList<>();
        for (Header header : record.headers()) {
            String name = Names.lower(header.key());
            if (!NOTES.contains(name) && !Origin.HEADERS.contains(name)) {
                headers.add(header);
            }
        }
        return headers;
    }

    private static List<Header> notesOn(Origin origin, Problem problem) {
        List<Header> notes = new ArrayList<>(origin.headers());
        notes.add(Reply.header(CODE, problem.code().label()));
        notes.add(Reply.header(DETAIL, StringUtils.abbreviate(problem.detail(), MAX_DETAIL_LENGTH)));
        String step = problem.step();
        if (step != null) {
            notes.add(Reply.header(STEP, step));
        }
        return notes;
    }
}
