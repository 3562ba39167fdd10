package io.warpline.wire;

import io.warpline.job.LinkedRoutine;
import io.warpline.tensor.Allocator;
import io.warpline.wire.bytes.Segments;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** All that a front door knows of a job before its body. Making one checks whatever can be checked that early. */
public final class ResolvedHeaders {
    /** Past this a .npy body may take a while to read, if its bytes need swapping. */
    private static final long MAX_QUICK_NPY_BYTES = 1 << 20;

    /** Its tensors are then small enough for the heap, so no pool has to grow for them. */
    private static final long MAX_QUICK_JSON_BYTES = 8 << 10;

    final @Nullable LinkedRoutine linked;
    final Map<String, String> arguments;
    final String contentType;
    final boolean waitsForKernels;
    private final @Nullable Format declared;
    private final Accepted accepted;

    /**
     * Checks the formats.
     *
     * @param linked null if the body is a job document
     * @param arguments parameters and options, with keys in lower case
     * @param contentType empty if there is none, as is {@code accept}
     */
    public ResolvedHeaders(
            @Nullable LinkedRoutine linked, Map<String, String> arguments, String contentType, String accept) {
        this(linked, arguments, contentType, accept, false);
    }

    ResolvedHeaders(
            @Nullable LinkedRoutine linked,
            Map<String, String> arguments,
            String contentType,
            String accept,
            boolean waitsForKernels) {
        this.linked = linked;
        this.arguments = arguments;
        this.contentType = contentType;
        this.waitsForKernels = waitsForKernels;
        this.declared = Format.declaredBy(contentType);
        this.accepted = Accepted.parse(accept);
    }

    public Format replyFormat(MemorySegment body) {
        return accepted.replyTo(formatOf(body));
    }

    /** The format of an answer to a request without a body. */
    public static Format replyFormat(String accept) {
        return replyFormat(accept, Format.NPY);
    }

    /** The same, where the answer has {@code usual} unless the client prefers another. */
    public static Format replyFormat(String accept, Format usual) {
        return Accepted.parse(accept).replyTo(usual);
    }

    /** A view or a copy of the body, from which a job can be read while the body stays as it is. */
    public MemorySegment guard(MemorySegment body, Allocator allocator) {
        return formatOf(body) == Format.MULTIPART
                ? allocator.allocate(body.byteSize()).copyFrom(body)
                : body.asReadOnly();
    }

    /** Adds what the body says to a digest. */
    void digest(MemorySegment body, MessageDigest digest) {
        if (formatOf(body) == Format.MULTIPART) {
            MultipartReader.digest(body, this, digest);
            return;
        }
        try {
            DigestUtils.updateDigest(digest, Segments.stream(body));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether reading this body takes microseconds and never blocks. */
    public boolean isQuickToRead(MemorySegment body) {
        return switch (formatOf(body)) {
            case NPY -> body.byteSize() <= MAX_QUICK_NPY_BYTES;
            case JSON, MULTIPART -> body.byteSize() <= MAX_QUICK_JSON_BYTES;
            case NPZ -> false;
        };
    }

    /** The same for a body that has raw elements after some JSON. */
    public static boolean isQuickToRead(long jsonBytes, long bodyBytes) {
        return jsonBytes <= MAX_QUICK_JSON_BYTES && bodyBytes <= MAX_QUICK_NPY_BYTES;
    }

    Format formatOf(MemorySegment body) {
        return declared != null ? declared : Format.sniff(body);
    }
}
