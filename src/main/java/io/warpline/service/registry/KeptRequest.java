package io.warpline.service.registry;

import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.json.JsonSource;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The names of the kept tensors that a client has done with, and of those that it still wants. */
public record KeptRequest(List<String> release, List<String> renew) {
    /** Room for two full lists of the longest names. */
    static final int MAX_BYTES = 10 << 20;

    private static final String RELEASE = "release";
    private static final List<String> FIELDS = List.of(RELEASE, "renew");

    public static void requireSize(long sizeBytes) {
        if (sizeBytes > MAX_BYTES) {
            throw Problem.tooLarge(
                    "A request about kept tensors may have up to %s. Send the names in several.",
                    ByteSizes.describe(MAX_BYTES));
        }
    }

    public static KeptRequest read(MemorySegment body) {
        requireSize(body.byteSize());
        KeptRequest request = new KeptRequest(new ArrayList<>(), new ArrayList<>());
        return JsonSource.read(body, "Send a JSON object with lists of names in 'release' and 'renew'.", json -> {
            json.forEachKnownField("The request", FIELDS, field -> {
                List<String> names = field.equals(RELEASE) ? request.release : request.renew;
                json.forEachElement("The field '" + field + "'", () -> {
                    if (names.size() == TensorQuota.MAX_KEPT) {
                        throw Problem.tooLarge(
                                "The field '%s' may have up to %d names. Send them in several requests.",
                                field, TensorQuota.MAX_KEPT);
                    }
                    names.add(json.scalar(field));
                });
            });
            return request;
        });
    }

    /** Releases first. Returns those of {@link #renew} that stand for no tensor. */
    public List<String> applyTo(TensorTable tensors) {
        release.forEach(tensors::dropIfKept);
        return renew.stream().filter(name -> !tensors.renew(name)).toList();
    }
}
