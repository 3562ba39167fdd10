package io.warpline.access;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jose.util.ResourceRetriever;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An issuer's signing keys. They are first fetched for the first token, so the service starts while the issuer is down. */
final class IssuerKeys implements JWKSource<SecurityContext> {
    private static final int TIMEOUT_MILLIS = 3000;
    private static final int MAX_DOCUMENT_BYTES = 1 << 20;

    /** Bounds how often tokens can make the service ask the issuer. */
    private static final Duration FETCH_PAUSE = Duration.ofSeconds(5);

    /** How long the last keys serve while the issuer is down. */
    private static final Duration OUTAGE_TOLERANCE = Duration.ofHours(1);

    final Outage outage = new Outage("oidc");

    private final String issuer;
    private final ResourceRetriever http =
            new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_DOCUMENT_BYTES);

    @GuardedBy("this")
    private @Nullable JWKSource<SecurityContext> published;

    @GuardedBy("this")
    private long nextDiscoveryNanos = System.nanoTime();

    /** Throws a {@link Problem} if the address is not safe to take keys from. */
    IssuerKeys(String issuer) {
        this.issuer = issuer;
        if (!isSafe(issuer)) {
            throw Problem.invalid("WARPLINE_OIDC_ISSUER must be an https:// address, or an http:// one on loopback.");
        }
    }

    @Override
    public List<JWK> get(JWKSelector selector, SecurityContext context) throws KeySourceException {
        try {
            return discover().get(selector, context);
        } catch (RateLimitReachedException e) {
            if (outage.cause() != null) {
                throw e;
            }
            // The keys are fresh, and the token names none of them.
            return List.of();
        }
    }

    private synchronized JWKSource<SecurityContext> discover() throws KeySourceException {
        if (published != null) {
            return published;
        }
        if (System.nanoTime() - nextDiscoveryNanos < 0) {
            throw new KeySourceException("The last discovery failed");
        }
        try {
            published = JWKSourceBuilder.create(addressOfKeys().toURL(), this::fetchKeys)
                    .rateLimited(FETCH_PAUSE.toMillis())
                    .outageTolerant(OUTAGE_TOLERANCE.toMillis())
                    .build();
            return published;
        } catch (IOException | ParseException | IllegalArgumentException e) {
            nextDiscoveryNanos = System.nanoTime() + FETCH_PAUSE.toNanos();
            outage.begin(e);
            throw new KeySourceException(e);
        }
    }

    private Resource fetchKeys(URL address) throws IOException {
        try {
            Resource keys = http.retrieveResource(address);
            outage.end();
            return keys;
        } catch (IOException e) {
            outage.begin(e);
            throw e;
        }
    }

    private URI addressOfKeys() throws IOException, ParseException {
        URI address = URI.create(issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration");
        Map<String, Object> document =
                JSONObjectUtils.parse(http.retrieveResource(address.toURL()).getContent());
        if (!issuer.equals(document.get("issuer"))) {
            throw new IOException("The issuer calls itself " + Problem.quote(String.valueOf(document.get("issuer")))
                    + ". WARPLINE_OIDC_ISSUER must be exactly that.");
        }
        if (!(document.get("jwks_uri") instanceof String keys) || !isSafe(keys)) {
            throw new IOException("The issuer names no jwks_uri with https://.");
        }
        return URI.create(keys);
    }

    private static boolean isSafe(String address) {
        return address.matches("https://\\S+|http://(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?(/\\S*)?");
    }
}
