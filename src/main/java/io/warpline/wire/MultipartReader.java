package io.warpline.wire;

import io.warpline.job.JobBuilder;
import io.warpline.problem.Problem;
import io.warpline.wire.bytes.Segments;
import io.warpline.wire.json.JsonJobReader;
import io.warpline.wire.json.JsonSource;
import io.warpline.wire.json.JsonTensorReader;
import io.warpline.wire.npy.NpyReader;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.james.mime4j.MimeException;
import org.apache.james.mime4j.stream.EntityState;
import org.apache.james.mime4j.stream.Field;
import org.apache.james.mime4j.stream.MimeConfig;
import org.apache.james.mime4j.stream.MimeTokenStream;
import org.apache.james.mime4j.stream.NameValuePair;
import org.apache.james.mime4j.stream.RawField;
import org.apache.james.mime4j.stream.RawFieldParser;
import org.apache.james.mime4j.stream.RecursionMode;

/** Reads a form. Each part's content is moved towards the start of the body, behind the parser, so it takes no more memory. */
final class MultipartReader {
    private static final String DOCUMENT_PART = "job";
    private static final int MAX_HEADERS_OF_PART = 32;
    private static final int MAX_HEADER_BYTES = 8 << 10;

    /** The document, the inputs, and one more, so that it is the builder that refuses an input too many. */
    private static final int MAX_PARTS = JobBuilder.MAX_INPUTS + 2;

    private static final MimeConfig CONFIG = MimeConfig.custom()
            .setStrictParsing(true)
            .setMaxContentLen(-1)
            .setMaxHeaderCount(MAX_HEADERS_OF_PART)
            .setMaxHeaderLen(MAX_HEADER_BYTES)
            .setMaxPartCount(MAX_PARTS)
            .setMaxTotalHeaderCount(MAX_PARTS * MAX_HEADERS_OF_PART)
            .setMaxTotalHeaderLen((long) MAX_PARTS * MAX_HEADER_BYTES)
            .setMaxLineLen(MAX_HEADER_BYTES)
            .build();

    private interface PartReader {
        void read(String name, InputStream content) throws IOException;
    }

    private MemorySegment free;

    private MultipartReader(MemorySegment body) {
        this.free = body;
    }

    static void read(MemorySegment body, ResolvedHeaders resolved, JobBuilder builder) {
        MultipartReader reader = new MultipartReader(body);
        forEachPart(body, resolved, (name, content) -> readPart(name, reader.gather(content), resolved, builder));
    }

    /** Digests the parts' names and contents, and not the boundary, which clients choose anew for each request. */
    static void digest(MemorySegment body, ResolvedHeaders resolved, MessageDigest digest) {
        forEachPart(body, resolved, (name, content) -> {
            digest.update(DigestUtils.sha256(name));
            digest.update(DigestUtils.sha256(content));
        });
    }

    private MemorySegment gather(InputStream content) throws IOException {
        MemorySegment gathered = free.asSlice(0, Segments.fill(free, content));
        free = free.asSlice(gathered.byteSize());
        return gathered;
    }

    private static void forEachPart(MemorySegment body, ResolvedHeaders resolved, PartReader reader) {
        MimeTokenStream form = new MimeTokenStream(CONFIG);
        form.setRecursionMode(RecursionMode.M_NO_RECURSE);
        try {
            form.parseHeadless(Segments.stream(body), resolved.contentType);
            if (form.getState() != EntityState.T_START_MULTIPART) {
                throw Problem.malformed(
                        "The content type of a form must give its boundary. Let the HTTP client set that header.");
            }
            String name = "";
            for (EntityState state = form.next(); state != EntityState.T_END_OF_STREAM; state = form.next()) {
                switch (state) {
                    case T_START_BODYPART -> name = "";
                    case T_FIELD -> name = nameIn(form.getField()).orElse(name);
                    case T_START_MULTIPART ->
                        throw Problem.malformed("A form cannot hold another. Send one part for each input.");
                    case T_BODY -> reader.read(name, form.getDecodedInputStream());
                    default -> {}
                }
            }
        } catch (IOException | MimeException | IllegalArgumentException e) {
            throw Problem.malformed(
                    "The form is cut short or does not match its boundary: %s.",
                    Problem.quote(String.valueOf(e.getMessage())));
        }
    }

    private static void readPart(String name, MemorySegment content, ResolvedHeaders resolved, JobBuilder builder) {
        if (name.isEmpty()) {
            throw Problem.malformed("A part of the form has no name. Name each after its input.");
        }
        if (resolved.linked == null && name.equalsIgnoreCase(DOCUMENT_PART)) {
            JsonJobReader.readDocument(content, builder);
            return;
        }
        builder.input(name, () -> switch (Format.sniff(content)) {
            case NPY -> NpyReader.readOne(content);
            case JSON ->
                JsonSource.read(
                        content,
                        "A part must be JSON or .npy (numpy.save).",
                        json -> JsonTensorReader.describe(json, builder));
            case NPZ, MULTIPART ->
                throw Problem.malformed("A part must be .npy or JSON. Send an archive as the whole body.");
        });
    }

    private static Optional<String> nameIn(Field header) {
        if (!header.getName().equalsIgnoreCase("Content-Disposition")) {
            return Optional.empty();
        }
        return RawFieldParser.DEFAULT
                .parseRawBody(new RawField(header.getName(), header.getBody()))
                .getParams()
                .stream()
                .filter(parameter -> parameter.getName().equalsIgnoreCase("name"))
                .findFirst()
                .map(NameValuePair::getValue);
    }
}
