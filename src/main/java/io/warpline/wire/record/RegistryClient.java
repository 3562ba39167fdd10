package io.warpline.wire.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Asks a schema registry over HTTP, and tells its outages from schemas that it lacks. Tenants see its problems, so none has its address. */
final class RegistryClient implements AutoCloseable {
    static final int MAX_ANSWER_BYTES = 1 << 20;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String base;
    private final @Nullable String authorization;

    /** Until it has given a schema, a 404 may mean that the address is wrong, which is no reason to refuse a record. */
    private volatile boolean hasGivenSchema;

    RegistryClient(URI url, @Nullable String user, @Nullable String password) {
        this.base = StringUtils.stripEnd(url.toString(), "/");
        this.authorization = user == null
                ? null
                : "Basic "
                        + Base64.getEncoder()
                                .encodeToString((user + ":" + Objects.toString(password, "")).getBytes(UTF_8));
    }

    /** The answer for {@code path}, which has the text {@code schema}. {@code what} names it in a problem. */
    JsonNode get(String path, String what, long deadlineNanos) {
        BoundedBytes body = new BoundedBytes(
                MAX_ANSWER_BYTES,
                () -> Problem.tooLarge(
                        "The registry's answer for %s is larger than %s.", what, ByteSizes.describe(MAX_ANSWER_BYTES)));
        int status = exchange(path, body, deadlineNanos);
        JsonNode answer = parse(body.toArray());
        if (status == 200 && answer.path("schema").isTextual()) {
            hasGivenSchema = true;
            return answer;
        }
        if (status == 404 && (hasGivenSchema || answer.path("error_code").asInt() / 100 == 404)) {
            throw Problem.invalid("The registry does not have %s.", what);
        }
        throw switch (status) {
            case 401, 403 ->
                outage("it answered " + status + ". Check WARPLINE_KAFKA_SCHEMA_REGISTRY_USER and its password");
            case 200, 404 -> outage("it does not answer as a registry does. Check WARPLINE_KAFKA_SCHEMA_REGISTRY");
            default -> outage("it answered " + status);
        };
    }

    @Override
    public void close() {
        http.shutdownNow();
    }

    /** A request's own timeout may end with the headers, so the whole exchange is given one here. */
    private int exchange(String path, BoundedBytes body, long deadlineNanos) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        CompletableFuture<HttpResponse<Void>> response = http.sendAsync(
                request.build(),
                HttpResponse.BodyHandlers.ofByteArrayConsumer(
                        piece -> piece.ifPresent(bytes -> body.write(bytes, 0, bytes.length))));
        try {
            return response.get(deadlineNanos - System.nanoTime(), NANOSECONDS).statusCode();
        } catch (ExecutionException e) {
            throw ExceptionUtils.getRootCause(e) instanceof Problem problem
                    ? problem
                    : outage("the connection failed ("
                            + Objects.requireNonNullElse(e.getCause(), e)
                                    .getClass()
                                    .getSimpleName() + ")");
        } catch (TimeoutException e) {
            throw outage("it did not answer in time");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw outage("the wait for it was interrupted");
        } finally {
            response.cancel(true);
        }
    }

    private static JsonNode parse(byte[] body) {
        try {
            return JSON.readTree(body);
        } catch (IOException notJson) {
            return MissingNode.getInstance();
        }
    }

    private static Problem outage(String cause) {
        return Problem.of(Code.UNAVAILABLE, "The schema registry cannot be used: %s.", cause);
    }
}
