package io.warpline.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import com.nimbusds.jwt.proc.ExpiredJWTException;
import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Checks the signed access tokens of one OpenID Connect issuer. A signature costs more than a small job, so good tokens are remembered. */
public final class Tokens {
    private static final int MAX_REMEMBERED = 100_000;
    private static final int MAX_CHECKS = 4096;

    /** After this a token is checked again, so a signing key that was withdrawn stops working. */
    private static final Duration MAX_MEMORY = Duration.ofMinutes(5);

    private record Grant(String tenant, Instant expiresAt) {
        Duration memory() {
            return ObjectUtils.min(MAX_MEMORY, Duration.between(Instant.now(), expiresAt));
        }
    }

    private final IssuerKeys keys;
    private final String tenantClaim;
    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
    private final Semaphore checks = new Semaphore(MAX_CHECKS);
    private final Cache<Fingerprint, Grant> grants = Caffeine.newBuilder()
            .maximumSize(MAX_REMEMBERED)
            .expireAfter(Expiry.<Fingerprint, Grant>writing((_, grant) -> grant.memory()))
            .build();

    /** Throws a {@link Problem} if the issuer's address will not do. */
    public Tokens(String issuer, String audience, String tenantClaim) {
        this.keys = new IssuerKeys(issuer);
        this.tenantClaim = tenantClaim;
        Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(JWSAlgorithm.Family.EC);
        processor.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, keys));
        processor.setJWSTypeVerifier(new DefaultJOSEObjectTypeVerifier<>(
                JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), new JOSEObjectType("application/at+jwt"), null));
        processor.setJWTClaimsSetVerifier(new DefaultJWTClaimsVerifier<>(
                audience, new JWTClaimsSet.Builder().issuer(issuer).build(), Set.of("exp")));
    }

    public Outage outage() {
        return keys.outage;
    }

    @Nullable
    String rememberedTenantOf(Fingerprint token) {
        Grant grant = grants.getIfPresent(token);
        return grant == null ? null : grant.tenant();
    }

    /** It blocks, and throws a {@link Problem} unless the token is good. */
    String tenantOf(String token) {
        if (!checks.tryAcquire()) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "%d new tokens are being checked, which is the limit. Try again shortly.",
                    MAX_CHECKS);
        }
        try {
            JWTClaimsSet claims = claimsOf(token);
            if (!(claims.getClaim(tenantClaim) instanceof String tenant) || !TenantName.isValid(tenant)) {
                throw Problem.of(
                        Code.FORBIDDEN,
                        "The token's claim %s (WARPLINE_OIDC_TENANT_CLAIM) is missing, or is not a text of %s.",
                        Problem.quote(tenantClaim),
                        TenantName.RULE);
            }
            grants.put(
                    new Fingerprint(token),
                    new Grant(tenant, claims.getExpirationTime().toInstant()));
            return tenant;
        } finally {
            checks.release();
        }
    }

    /** The library's messages quote the token, so none is passed on. */
    private JWTClaimsSet claimsOf(String token) {
        try {
            JWTClaimsSet claims = processor.process(token, null);
            if (claims.getExpirationTime() == null) {
                throw new BadJWTException("No expiry");
            }
            return claims;
        } catch (KeySourceException e) {
            throw Problem.of(
                    Code.UNAVAILABLE,
                    "The token cannot be checked, since its issuer does not answer. Try again shortly.");
        } catch (ExpiredJWTException e) {
            throw Problem.of(Code.UNAUTHENTICATED, "The token has expired.");
        } catch (BadJWTException e) {
            throw Problem.of(
                    Code.UNAUTHENTICATED,
                    "The token is from another issuer, is for another audience, has no expiry or is not valid yet.");
        } catch (ParseException | BadJOSEException | JOSEException | RuntimeException e) {
            throw Problem.of(
                    Code.UNAUTHENTICATED,
                    "The credential is neither a known key nor a token that the issuer has signed.");
        }
    }
}
