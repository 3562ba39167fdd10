package io.warpline.service.registry;

import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.json.JsonSource;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The names of the kept tensors that a client has done with, of those that it still wants, and of those whose types it asks for. */
public record KeptRequest(List<String> release, List<String> renew, List<String> describe) {
    /** Room for three full lists of the longest names. */
    static final int MAX_BYTES = 16 << 20;

    private static final List<String> FIELDS = List.of("release", "renew", "describe");

    /** {@code missing} are the names to renew or describe that stand for no tensor, each once. */
    public record Outcome(List<String> missing, List<StoredTensor> described) {}

    public static void requireSize(long sizeBytes) {
        if (sizeBytes > MAX_BYTES) {
            throw Problem.tooLarge(
                    "A request about kept tensors may have up to %s. Send the names in several.",
                    ByteSizes.describe(MAX_BYTES));
        }
    }

    public static KeptRequest read(MemorySegment body) {
        requireSize(body.byteSize());
        List<List<String>> lists = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        return JsonSource.read(body, "Send a JSON object with lists of names, such as 'release'.", json -> {
            json.forEachKnownField("The request", FIELDS, field -> {
                List<String> names = lists.get(FIELDS.indexOf(field));
                json.forEachElement("The field '" + field + "'", () -> {
                    if (names.size() == TensorQuota.MAX_KEPT) {
                        throw Problem.tooLarge(
                                "The field '%s' may have up to %d names. Send them in several requests.",
                                field, TensorQuota.MAX_KEPT);
                    }
                    names.add(json.scalar(field));
                });
            });
            return new KeptRequest(lists.get(0), lists.get(1), lists.get(2));
        });
    }

    /** It releases first. */
    public Outcome applyTo(TensorTable tensors) {
        release.forEach(tensors::dropIfKept);
        Set<String> missing = new LinkedHashSet<>(renew);
        missing.removeIf(tensors::renew);
        List<StoredTensor> described = new ArrayList<>();
        for (String name : describe) {
            tensors.pending.requireServed(name);
            tensors.lookUp(name).ifPresentOrElse(described::add, () -> missing.add(name));
        }
        return new Outcome(List.copyOf(missing), described);
    }
}
