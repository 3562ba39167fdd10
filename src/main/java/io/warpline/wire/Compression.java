package io.warpline.wire;

import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.bytes.Segments;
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
        return switch (Names.lower(header.strip())) {
            // Some clients and bridges put the character set here.
            case "", "identity", "utf-8" -> IDENTITY;
            case "gzip", "x-gzip" -> GZIP;
            case "deflate" -> DEFLATE;
            default ->
                throw Problem.of(
                        Code.UNSUPPORTED_FORMAT,
                        "The content encoding %s is not supported. Use gzip or deflate.",
                        Problem.quote(header));
        };
    }

    /** The size of the body as it was. Nothing is kept, so one that swells past the limit is refused before it takes any memory. */
    public long measure(MemorySegment body, long maxBytes) {
        if (this == IDENTITY) {
            return body.byteSize();
        }
        try (InputStream expanded = open(body)) {
            long sizeBytes = IOUtils.copyLarge(expanded, OutputStream.nullOutputStream(), 0, maxBytes + 1);
            if (sizeBytes > maxBytes) {
                throw Problem.tooLarge(
                        "Expanded, the body has more than %s. Send a smaller batch, or raise WARPLINE_MAX_REQUEST_SIZE.",
                        ByteSizes.describe(maxBytes));
            }
            return sizeBytes;
        } catch (IOException e) {
            throw damaged();
        }
    }

    /** Fills {@code target}, which has the size from {@link #measure}, with the body as it was, and returns it. */
    public MemorySegment expand(MemorySegment body, MemorySegment target) {
        if (this == IDENTITY) {
            return target.copyFrom(body);
        }
        try (InputStream expanded = open(body)) {
            return target.asSlice(0, Segments.fill(target, expanded));
        } catch (IOException e) {
            throw damaged();
        }
    }

    private Problem damaged() {
        return Problem.malformed(
                "The body is not whole %s data, as its Content-Encoding says.%s With curl, send files with --data-binary.",
                Names.lower(name()), this == DEFLATE ? " It must have zlib's header." : "");
    }

    private InputStream open(MemorySegment body) throws IOException {
        InputStream bytes = new BufferedInputStream(Segments.stream(body));
        return this == GZIP ? new GZIPInputStream(bytes) : new InflaterInputStream(bytes);
    }
}
