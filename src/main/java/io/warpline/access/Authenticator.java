package io.warpline.access;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the tenant that an {@code Authorization} header names. Either way may be missing, and then nobody gets in by it. */
public record Authenticator(
        @Nullable ApiKeys keys, @Nullable Tokens tokens) {
    private static final String SCHEME = "Bearer ";

    public boolean isOn() {
        return keys != null || tokens != null;
    }

    /**
     * It never blocks.
     *
     * @return null if only {@link #check} can tell
     * @throws Problem if the header names nobody
     */
    public @Nullable String recognise(String header) {
        Fingerprint secret = new Fingerprint(secretIn(header));
        String tenant = keys == null ? null : keys.tenantOf(secret);
        if (tenant != null) {
            return tenant;
        }
        if (tokens == null) {
            throw Problem.of(Code.UNAUTHENTICATED, "The API key is not known.");
        }
        return tokens.rememberedTenantOf(secret);
    }

    /** It blocks, and throws a {@link Problem} if the header names nobody. */
    public String check(String header) {
        return requireNonNull(tokens).tenantOf(secretIn(header));
    }

    private static String secretIn(String header) {
        return bearerIn(header)
                .orElseThrow(() -> Problem.of(
                        Code.UNAUTHENTICATED, "Send a key or a token in the header 'Authorization: Bearer ...'."));
    }

    static Optional<String> bearerIn(String header) {
        return header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                ? Optional.of(header.substring(SCHEME.length()).strip())
                : Optional.empty();
    }
}
