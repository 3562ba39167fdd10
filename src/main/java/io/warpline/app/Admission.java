package io.warpline.app;

import io.smallrye.config.Expressions;
import io.warpline.access.ApiKeys;
import io.warpline.access.Authenticator;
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
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Who the settings let in. */
record Admission(Authenticator authenticator, Origins origins, int tenantPercent) {
    private static final Logger LOG = Logger.getLogger(Admission.class);

    /** Refuses to start a service that would be open to the network by accident. */
    static Admission of(Settings settings) {
        if (settings.tenantShare() < 1 || settings.tenantShare() > 100) {
            throw new StartupException("WARPLINE_TENANT_SHARE must be from 1 to 100.");
        }
        Authenticator authenticator = new Authenticator(keysOf(settings), tokensOf(settings));
        return new Admission(
                authenticator,
                new Origins(
                        authenticator.isOn() ? Origins.HostCheck.NOBODY : openHostCheck(settings),
                        settings.allowedHosts().orElse(List.of())),
                authenticator.isOn() ? settings.tenantShare() : 100);
    }

    /** Starts following whatever can change. Returns what can be down. */
    List<Outage> watch() {
        return Stream.concat(
                        Stream.ofNullable(authenticator.keys()).flatMap(keys -> keys.watch().stream()),
                        Stream.ofNullable(authenticator.tokens()).map(Tokens::outage))
                .toList();
    }

    private static Origins.HostCheck openHostCheck(Settings settings) {
        String host = ConfigProvider.getConfig().getValue("quarkus.http.host", String.class);
        if (isLoopback(host)) {
            return Origins.HostCheck.EVERYBODY;
        }
        if (!settings.allowUnauthenticated()) {
            throw new StartupException(
                    "It would listen on " + host
                            + " (QUARKUS_HTTP_HOST) without authentication, where anyone who can connect could run jobs and read or delete what is stored."
                            + " Set WARPLINE_API_KEYS, WARPLINE_API_KEYS_FILE or WARPLINE_OIDC_ISSUER. If the network is trusted, set WARPLINE_ALLOW_UNAUTHENTICATED=true.");
        }
        LOG.warnf("Anyone who can connect to %s may use the service (WARPLINE_ALLOW_UNAUTHENTICATED).", host);
        return Origins.HostCheck.BROWSERS;
    }

    private static boolean isLoopback(String host) {
        try {
            return Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            throw new StartupException(
                    "QUARKUS_HTTP_HOST is " + Problem.quote(host) + ", which is not a known address.");
        }
    }

    private static @Nullable ApiKeys keysOf(Settings settings) {
        // Expanded, a key with a dollar sign would change, or take the whole setting away.
        String list = Expressions.withoutExpansion(
                        () -> ConfigProvider.getConfig().getOptionalValue("warpline.api-keys", String.class))
                .orElse("");
        if (list.isEmpty() && settings.apiKeysFile().isEmpty()) {
            return null;
        }
        try {
            return new ApiKeys(list, settings.apiKeysFile().orElse(null));
        } catch (IOException e) {
            throw new StartupException("WARPLINE_API_KEYS_FILE cannot be read. " + Checks.causeOf(e));
        }
    }

    private static @Nullable Tokens tokensOf(Settings settings) {
        if (settings.oidcIssuer().isPresent() != settings.oidcAudience().isPresent()) {
            throw new StartupException(
                    "WARPLINE_OIDC_ISSUER and WARPLINE_OIDC_AUDIENCE go together. Without an audience, tokens that were meant for any other service would do.");
        }
        return settings.oidcIssuer()
                .map(issuer -> new Tokens(issuer, settings.oidcAudience().orElseThrow(), settings.oidcTenantClaim()))
                .orElse(null);
    }
}
