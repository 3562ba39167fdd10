package io.warpline.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.warpline.job.JobResult;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.wire.bytes.ResultBody;
import io.warpline.wire.bytes.Segments;
import io.warpline.wire.json.JsonBody;
import io.warpline.wire.npy.NpyFiles;
import io.warpline.wire.npy.NpzBody;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How tensors are written in a body. */
public enum Format {
    NPY("application/x-npy"),
    NPZ("application/x-npz"),
    JSON("application/json"),
    MULTIPART("multipart/form-data");

    public static final List<Format> REQUESTS = List.of(values());
    public static final List<Format> RESPONSES = List.of(NPY, NPZ, JSON);

    /** What clients send when they were told nothing, or guess from a file's name. */
    private static final Set<String> UNSPECIFIC = Set.of(
            "",
            "application/octet-stream",
            "binary/octet-stream",
            "application/x-www-form-urlencoded",
            "application/zip",
            "text/plain",
            "text/json");

    private static final MemorySegment ZIP_MAGIC = MemorySegment.ofArray("PK".getBytes(US_ASCII));

    private final String mediaType;

    Format(String mediaType) {
        this.mediaType = mediaType;
    }

    public String mediaType() {
        return mediaType;
    }

    public ResultBody bodyOf(JobResult result) {
        return switch (this) {
            case NPY, MULTIPART -> NpyFiles.bodyOf(result.outputs());
            case NPZ -> new NpzBody(result);
            case JSON -> new JsonBody(result);
        };
    }

    /** One tensor by itself. Only an archive has its name. */
    public ResultBody bodyOf(String name, Tensor tensor) {
        return this == JSON ? new JsonBody(tensor) : bodyOf(new JobResult("", "", List.of(name), List.of(tensor)));
    }

    /** The format of the answer to a request in this one, unless the client asks for another. */
    Format reply() {
        return this == MULTIPART ? NPY : this;
    }

    /** The format that a content type names, or null if the body's first bytes must decide. */
    static @Nullable Format declaredBy(String contentType) {
        String type = essence(contentType);
        for (Format format : REQUESTS) {
            if (format.mediaType.equals(type)) {
                return format;
            }
        }
        if (UNSPECIFIC.contains(type)) {
            return null;
        }
        throw Problem.of(
                Code.UNSUPPORTED_FORMAT,
                "The content type %s is not supported. Send one of: %s.%s",
                Problem.quote(type),
                list(REQUESTS),
                type.endsWith("gzip") ? " Name a compression in the header Content-Encoding." : "");
    }

    /** JSON has no mark of its own, so it is whatever is not binary. */
    static Format sniff(MemorySegment body) {
        if (NpyFiles.isAtStartOf(body)) {
            return NPY;
        }
        return Segments.startsWith(body, ZIP_MAGIC) ? NPZ : JSON;
    }

    /** A media type without its parameters. */
    static String essence(String mediaType) {
        int end = mediaType.indexOf(';');
        return Names.lower((end < 0 ? mediaType : mediaType.substring(0, end)).strip());
    }

    static String list(List<Format> formats) {
        return formats.stream().map(Format::mediaType).collect(Collectors.joining(", "));
    }
}
