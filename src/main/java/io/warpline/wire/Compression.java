package io.warpline.wire;

import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.ByteSizes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.apache.commons.io.IOUtils;

/** A {@code Content-Encoding} of a whole body. */
public enum Compression {
    IDENTITY,
    GZIP,
    DEFLATE;

    /** Throws a {@link Problem} if there is none. */
    public static Compression named(String header) {
        for (Compression compression : values()) {
            if (header.isEmpty() || compression.name().equalsIgnoreCase(header)) {
                return compression;
            }
        }
        throw Problem.of(
                Code.UNSUPPORTED_FORMAT,
                "The content encoding %s is not supported. Use gzip or deflate.",
                Problem.quote(header));
    }

    /** The body as it was. It is measured in a first pass, so one that swells past the limit is refused before it takes any memory. */
    public MemorySegment expand(MemorySegment body, long maxBytes, Allocator allocator) {
        if (this == IDENTITY) {
            return body;
        }
        try (InputStream measured = open(body);
                InputStream copied = open(body)) {
            long sizeBytes = IOUtils.copyLarge(measured, OutputStream.nullOutputStream(), 0, maxBytes + 1);
            if (sizeBytes > maxBytes) {
                throw Problem.tooLarge(
                        "Expanded, the body has more than %s. Send a smaller batch, or raise WARPLINE_MAX_REQUEST_SIZE.",
                        ByteSizes.describe(maxBytes));
            }
            MemorySegment expanded = allocator.allocate(sizeBytes);
            return expanded.asSlice(0, Segments.fill(expanded, copied));
        } catch (IOException e) {
            throw Problem.malformed(
                    "The body is not whole %s data, as its Content-Encoding says.", Names.lower(name()));
        }
    }

    private InputStream open(MemorySegment body) throws IOException {
        InputStream bytes = new BufferedInputStream(Segments.stream(body), Segments.COPY_BYTES);
        return this == GZIP ? new GZIPInputStream(bytes) : new InflaterInputStream(bytes);
    }
}
