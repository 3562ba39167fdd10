package io.warpline.kafka.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** The copy of a failed job's record, with headers that say why it failed and where it came from. Any of those may be missing. */
public final class DeadLetter {
    private static final String JOB_ID = "job-id";
    private static final String CODE = "code";
    private static final String DETAIL = "detail";
    private static final String STEP = "step";
    private static final String OMITTED = "omitted";
    private static final Set<String> NOTES = Set.of(CODE, DETAIL, STEP, OMITTED);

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
        List<Header> headers = ownHeadersOf(job);
        if (job.text(JOB_ID).isEmpty()) {
            headers.add(Reply.header(JOB_ID, job.id));
        }
        headers.addAll(notesOn(job, problem));
        if (!job.isWhole()) {
            headers.add(Reply.header(OMITTED, "value"));
        }
        return new ProducerRecord<>(topic, null, job.record.key(), job.record.value(), headers);
    }

    /** For a record that only just fitted its topic, and has no room for notes. */
    public static ProducerRecord<byte[], byte[]> withoutNotes(String topic, JobRecord job) {
        return new ProducerRecord<>(topic, null, job.record.key(), job.record.value(), job.record.headers());
    }

    /** For a record that the topic takes in no form. It still says where the record is. */
    public static ProducerRecord<byte[], byte[]> notesAlone(String topic, JobRecord job, Problem problem) {
        List<Header> headers = notesOn(job, problem);
        headers.add(Reply.header(JOB_ID, StringUtils.abbreviate(job.label(), MAX_DETAIL_LENGTH)));
        headers.add(Reply.header(OMITTED, "record"));
        return new ProducerRecord<>(topic, null, job.id.getBytes(UTF_8), null, headers);
    }

    public @Nullable String jobId() {
        return note(JOB_ID);
    }

    public @Nullable String op() {
        return note("op");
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
        List<Header> headers = ownHeadersOf(job);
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

    private static List<Header> ownHeadersOf(JobRecord job) {
        List<Header> headers = new ArrayList<>();
        for (Header header : job.record.headers()) {
            String name = Names.lower(header.key());
            if (!NOTES.contains(name) && !Origin.HEADERS.contains(name)) {
                headers.add(header);
            }
        }
        return headers;
    }

    private static List<Header> notesOn(JobRecord job, Problem problem) {
        List<Header> notes = new ArrayList<>(job.origin().headers());
        notes.add(Reply.header(CODE, problem.code().label()));
        notes.add(Reply.header(DETAIL, StringUtils.abbreviate(problem.detail(), MAX_DETAIL_LENGTH)));
        String step = problem.step();
        if (step != null) {
            notes.add(Reply.header(STEP, step));
        }
        return notes;
    }
}
