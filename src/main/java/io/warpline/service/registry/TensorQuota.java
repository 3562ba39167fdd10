package io.warpline.service.registry;

import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.tensor.TensorType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts one tenant's tensors and their bytes, with the files that are being written. Its {@link TensorTable}'s lock guards it. */
final class TensorQuota {
    static final int MAX_SAVED = 10_000;

    /** Counted apart, so that the arrays of a running program and the saved tensors cannot crowd each other out. */
    static final int MAX_KEPT = 20_000;

    private final long limitBytes;
    private long usedBytes;
    private int savedCount;
    private int keptCount;

    TensorQuota(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    long usedBytes() {
        return usedBytes;
    }

    /** Throws a {@link Problem} unless tensors of these types fit in the place of {@code replaced}. */
    void requireRoom(List<TensorType> types, boolean areKept, List<StoredTensor> replaced) {
        long neededBytes = 0;
        for (TensorType type : types) {
            neededBytes += type.sizeBytes();
        }
        long othersBytes = usedBytes;
        int added = types.size();
        for (StoredTensor old : replaced) {
            othersBytes -= old.type().sizeBytes();
            added -= old.isKept() == areKept ? 1 : 0;
        }
        if (neededBytes > limitBytes - othersBytes) {
            throw Problem.tooLarge(
                    "Stored tensors may take %s (WARPLINE_MAX_STORED_SIZE). The others take %s, and this needs %s. Delete some, or raise the limit.",
                    ByteSizes.describe(limitBytes), ByteSizes.describe(othersBytes), ByteSizes.describe(neededBytes));
        }
        if (areKept && keptCount + added > MAX_KEPT) {
            throw Problem.tooLarge(
                    "Up to %d outputs of jobs may be kept at once, and %d are. Release some with POST /v1/kept, give them a shorter ttl, or keep fewer and larger tensors.",
                    MAX_KEPT, keptCount);
        }
        if (!areKept && added > 0 && savedCount + added > MAX_SAVED) {
            throw Problem.tooLarge("Up to %d tensors may be saved. Delete some.", MAX_SAVED);
        }
    }

    void replace(@Nullable StoredTensor old, @Nullable StoredTensor entry) {
        if (old != null) {
            count(old.type(), old.isKept(), -1);
        }
        if (entry != null) {
            count(entry.type(), entry.isKept(), 1);
        }
    }

    void beginWrite(TensorType type) {
        count(type, false, 1);
    }

    void endWrite(TensorType type) {
        count(type, false, -1);
    }

    private void count(TensorType type, boolean isKept, int sign) {
        usedBytes += sign * type.sizeBytes();
        if (isKept) {
            keptCount += sign;
        } else {
            savedCount += sign;
        }
    }
}
