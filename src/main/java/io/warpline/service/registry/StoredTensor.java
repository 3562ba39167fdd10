package io.warpline.service.registry;

import io.warpline.engine.memory.SharedTensor;
import io.warpline.tensor.TensorType;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a name in a {@link TensorTable} stands for. */
public final class StoredTensor {
    private final SharedTensor tensor;
    private final String name;
    private final String tag;
    private final @Nullable Duration ttl;
    private volatile long usedAtNanos;

    StoredTensor(String name, SharedTensor tensor, String tag, @Nullable Duration ttl, long nowNanos) {
        this.name = name;
        this.tensor = tensor;
        this.tag = tag;
        this.ttl = ttl;
        this.usedAtNanos = nowNanos;
    }

    public String name() {
        return name;
    }

    public SharedTensor tensor() {
        return tensor;
    }

    public TensorType type() {
        return tensor.type();
    }

    /** Null for a job's output, which is not durable. */
    public @Nullable String version() {
        return ttl == null ? tag : null;
    }

    /** Its entity tag: the version of a saved tensor, or the id of the job whose output it is. */
    public String tag() {
        return tag;
    }

    /** How long a job's output lives after its last use. */
    public @Nullable Duration ttl() {
        return ttl;
    }

    /** Whether it is a job's output, and was not saved with PUT. */
    boolean isKept() {
        return ttl != null;
    }

    void touch(long nowNanos) {
        if (ttl != null) {
            usedAtNanos = nowNanos;
        }
    }

    boolean hasExpired(long nowNanos) {
        return ttl != null && nowNanos - usedAtNanos > ttl.toNanos();
    }
}
