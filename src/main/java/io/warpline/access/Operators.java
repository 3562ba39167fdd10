package io.warpline.access;

import io.warpline.problem.Problem;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Who may read what the metrics and the probes know of tenants. Anyone else gets them without names. */
public final class Operators {
    private final @Nullable Fingerprint key;
    private final @Nullable Origins withoutKey;

    /**
     * Throws a {@link Problem} if the key will not do.
     *
     * @param withoutKey who needs no key, or null if the service has authentication
     */
    public Operators(@Nullable String key, KeyRule rule, @Nullable Origins withoutKey) {
        if (key != null) {
            rule.check("WARPLINE_METRICS_KEY", key);
        }
        this.key = key == null ? null : new Fingerprint(key);
        this.withoutKey = withoutKey;
    }

    /** {@code headers} gives an empty text for a missing one. */
    public boolean sent(UnaryOperator<String> headers) {
        return Authenticator.bearerIn(headers.apply("Authorization"))
                        .filter(secret -> new Fingerprint(secret).equals(key))
                        .isPresent()
                || (withoutKey != null && withoutKey.refusalOf(headers) == null);
    }
}
