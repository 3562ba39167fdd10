package io.warpline.access;

import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.validator.routines.DomainValidator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps other sites' pages out. A browser lets any page post to any address, but then says where the page is from. A page can also
 * point its own name at this machine, and so become the same origin. Only its {@code Host} gives that away.
 */
public final class Origins {
    /** IP addresses, names with one label, the domains that are kept for private use, and those of a Kubernetes cluster. */
    private static final Pattern PRIVATE =
            Pattern.compile("\\[[\\p{XDigit}:.]+]|[\\d.]+|[^.]*|.*\\.(localhost|internal|svc|cluster\\.local)");

    /** Kubernetes' SERVICE.NAMESPACE and Docker's CONTAINER.NETWORK, unless the second label is a domain of its own. */
    private static final Pattern TWO_LABELS =
            Pattern.compile("[\\w-]+\\.(?!(?:local|onion|alt|test|example|invalid|xn--.*)$)([\\w-]+)");

    private static final Pattern ROOT_AND_PORT = Pattern.compile("\\.?(:\\d*)?$");

    private final boolean checksHost;
    private final Set<String> allowedHosts;

    /** Nearly every request has the same one, which is then not parsed again. */
    private volatile String lastGoodHost = "";

    /** @param checksHost whether requests must be addressed to a name that no outsider can own, or to one of {@code allowedHosts} */
    public Origins(boolean checksHost, List<String> allowedHosts) {
        this.checksHost = checksHost;
        this.allowedHosts = allowedHosts.stream().map(Origins::nameIn).collect(Collectors.toUnmodifiableSet());
    }

    /** Throws a {@link Problem} if the request is another site's. {@code headers} gives an empty text for a missing one. */
    public void check(UnaryOperator<String> headers) {
        Problem refusal = refusalOf(headers);
        if (refusal != null) {
            throw refusal;
        }
    }

    @Nullable
    Problem refusalOf(UnaryOperator<String> headers) {
        String origin = headers.apply("Origin");
        String host = headers.apply("Host");
        // Behind a proxy that rewrites the host, the browser's own verdict still holds.
        if (!origin.isEmpty()
                && !headers.apply("Sec-Fetch-Site").equals("same-origin")
                && !origin.equalsIgnoreCase("http://" + host)
                && !origin.equalsIgnoreCase("https://" + host)) {
            return Problem.of(
                    Code.FORBIDDEN,
                    "A page from %s may not use this service. Only its own status page may.",
                    Problem.quote(origin));
        }
        if (checksHost && !host.equals(lastGoodHost)) {
            String name = nameIn(host);
            if (!allowedHosts.contains(name) && !isPrivate(name)) {
                return Problem.of(
                        Code.FORBIDDEN,
                        "Without authentication, the service does not answer under the name %s. Use its IP address or localhost, or add the name to WARPLINE_ALLOWED_HOSTS.",
                        Problem.quote(name));
            }
            lastGoodHost = host;
        }
        return null;
    }

    private static boolean isPrivate(String name) {
        Matcher labels = TWO_LABELS.matcher(name);
        return PRIVATE.matcher(name).matches()
                || (labels.matches() && !DomainValidator.getInstance().isValidTld(labels.group(1)));
    }

    private static String nameIn(String host) {
        return ROOT_AND_PORT.matcher(Names.lower(host.strip())).replaceFirst("");
    }
}
