package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Download;
import io.warpline.http.transfer.Exchange;
import io.warpline.problem.NameRule;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import io.warpline.service.RegistryRequest;
import io.warpline.service.registry.Precondition;
import io.warpline.service.registry.Saved;
import io.warpline.wire.Format;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.json.SavedPipelineReader;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** One request that saves a tensor or a pipeline, or reads a tensor. */
final class RegistryExchange {
    private static final int CREATED = 201;

    private interface Save {
        void run(ResolvedHeaders resolved, MemorySegment body, Precondition condition);
    }

    private final ClientConnection client;
    private final RegistryRequest request;
    private final Exchange exchange;

    RegistryExchange(ClientConnection client, JobService service) {
        this.client = client;
        this.request = service.openRegistryRequest(client.tenant());
        this.exchange = new Exchange(client, request);
    }

    static Precondition conditionOf(HttpServerRequest request) {
        return Precondition.parse(
                request.headers().getAll(HttpHeaders.IF_MATCH),
                request.headers().getAll(HttpHeaders.IF_NONE_MATCH));
    }

    void putTensor(String name) {
        put(
                "tensor",
                name,
                (resolved, body, condition) -> offload(
                        () -> request.saveTensor(name, resolved, body, condition),
                        saved -> answer(saved, saved.entry().tag(), TensorResource.TensorEntry.of(saved.entry()))));
    }

    void putPipeline(String name) {
        exchange.attempt(() -> SavedPipelineReader.requireSize(client.declaredLength()));
        put(
                "pipeline",
                name,
                (_, body, condition) -> offload(
                        () -> request.savePipeline(name, body, condition),
                        saved -> answer(
                                saved, saved.entry().version(), CatalogueResource.OperationEntry.of(saved.entry()))));
    }

    void getTensor(String name) {
        client.request().resume();
        exchange.attempt(() -> {
            Format format = ResolvedHeaders.replyFormat(client.header(HttpHeaders.ACCEPT));
            offload(() -> request.readTensor(name), reading -> {
                putTag(reading.entry().tag());
                Download.send(client, request, format, format.bodyOf(name, reading.tensor()));
            });
        });
    }

    private void put(String kind, String name, Save save) {
        exchange.attempt(() -> {
            NameRule.STORED.check(kind, name);
            String query = Objects.requireNonNullElse(client.request().query(), "");
            if (!query.isEmpty()) {
                throw Problem.invalid("A PUT takes no query, but this one has %s.", Problem.quote(query));
            }
            ResolvedHeaders resolved = new ResolvedHeaders(null, Map.of(), client.header(HttpHeaders.CONTENT_TYPE), "");
            Precondition condition = conditionOf(client.request());
            exchange.receive(body -> save.run(resolved, body, condition));
        });
    }

    private <T> void offload(Callable<T> work, Consumer<T> then) {
        exchange.offload(work, done -> exchange.attempt(() -> then.accept(done)));
    }

    private void answer(Saved<?> saved, String tag, Object document) {
        if (!saved.replaced()) {
            client.response().setStatusCode(CREATED);
        }
        putTag(tag);
        exchange.answer(document);
    }

    private void putTag(String tag) {
        client.response().putHeader(HttpHeaders.ETAG, '"' + tag + '"');
    }
}
