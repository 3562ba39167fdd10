package io.warpline.wire;

import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a job asks for besides its body, as text.
 *
 * @param operation null if the body is a job document
 * @param waitsForKernels whether it has {@code Prefer: compiled}
 */
public record JobHeaders(
        @Nullable String operation,
        Map<String, String> arguments,
        String contentType,
        String accept,
        boolean waitsForKernels) {
    /** Throws a {@link Problem} if the operation or a format is unknown. */
    public ResolvedHeaders resolveIn(LinkedRoutine.Library library) {
        return new ResolvedHeaders(
                operation == null ? null : library.find(operation), arguments, contentType, accept, waitsForKernels);
    }

    /** The same for a job that is sent again, and for no other. */
    public String fingerprint(MemorySegment body) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        digest.update(DigestUtils.sha256(Objects.requireNonNullElse(operation, "")));
        new TreeMap<>(arguments).forEach((name, value) -> {
            digest.update(DigestUtils.sha256(name));
            digest.update(DigestUtils.sha256(value));
        });
        new ResolvedHeaders(null, arguments, contentType, accept).digest(body, digest);
        return HexFormat.of().formatHex(digest.digest());
    }
}
