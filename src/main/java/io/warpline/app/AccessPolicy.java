package io.warpline.app;

import io.warpline.access.ApiKeys;
import io.warpline.access.Authenticator;
import io.warpline.access.KeyRule;
import io.warpline.access.Operators;
import io.warpline.access.Origins;
import io.warpline.access.Tokens;
import io.warpline.device.StartupException;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Who the settings let in. */
record AccessPolicy(Authenticator authenticator, Origins origins, Operators operators, int tenantPercent) {
    private static final Logger LOG = Logger.getLogger(AccessPolicy.class);

    /** Refuses to start a service that would be open to the network by accident. {@code host} is where it will listen. */
    static AccessPolicy of(Settings settings, String host) {
        boolean isLoopback = isLoopback(host);
        boolean isOpen = !settings.authenticates();
        if (isOpen && !isLoopback) {
            requireConsent(settings, host);
        }
        KeyRule rule = isLoopback ? KeyRule.LOOPBACK : KeyRule.NETWORK;
        Origins origins = new Origins(isOpen, settings.allowedHosts().orElse(List.of()));
        return new AccessPolicy(
                new Authenticator(keysOf(settings, rule), tokensOf(settings)),
                origins,
                new Operators(settings.metricsKey().orElse(null), rule, isOpen ? origins : null),
                isOpen ? 100 : settings.tenantShare());
    }

    /** Starts following whatever can change. Returns what can be down. */
    List<Outage> watch() {
        return Stream.concat(
                        Stream.ofNullable(authenticator.keys()).flatMap(keys -> keys.watch().stream()),
                        Stream.ofNullable(authenticator.tokens()).map(Tokens::outage))
                .toList();
    }

    private static void requireConsent(Settings settings, String host) {
        if (!settings.allowUnauthenticated()) {
            throw new StartupException(
                    "It would listen on " + host
                            + " (QUARKUS_HTTP_HOST) without authentication, where anyone who can connect could run jobs and read or delete what is stored."
                            + " Set WARPLINE_API_KEYS, WARPLINE_API_KEYS_FILE or WARPLINE_OIDC_ISSUER. If the network is trusted, set WARPLINE_ALLOW_UNAUTHENTICATED=true.");
        }
        LOG.warnf("Anyone who can connect to %s may use the service (WARPLINE_ALLOW_UNAUTHENTICATED).", host);
    }

    private static boolean isLoopback(String host) {
        try {
            return Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            throw new StartupException(
                    "QUARKUS_HTTP_HOST is " + Problem.quote(host) + ", which is not a known address.");
        }
    }

    private static @Nullable ApiKeys keysOf(Settings settings, KeyRule rule) {
        if (settings.apiKeys().isEmpty() && settings.apiKeysFile().isEmpty()) {
            return null;
        }
        try {
            return new ApiKeys(
                    settings.apiKeys().orElse(""), settings.apiKeysFile().orElse(null), rule);
        } catch (IOException e) {
            throw new StartupException("WARPLINE_API_KEYS_FILE cannot be read. " + FileFailures.causeOf(e));
        }
    }

    private static @Nullable Tokens tokensOf(Settings settings) {
        return settings.oidcIssuer()
                .map(issuer -> new Tokens(issuer, settings.oidcAudience().orElseThrow(), settings.oidcTenantClaim()))
                .orElse(null);
    }
}
