package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Download;
import io.warpline.http.transfer.Exchange;
import io.warpline.http.transfer.Preconditions;
import io.warpline.problem.NameRule;
import io.warpline.service.JobService;
import io.warpline.service.RegistryRequest;
import io.warpline.service.registry.KeptRequest;
import io.warpline.service.registry.Precondition;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.Saved;
import io.warpline.wire.Format;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.bytes.PiecesBody;
import io.warpline.wire.json.SavedPipelineReader;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** One request that saves a tensor or a pipeline, prepares a pipeline, reads a tensor, releases, renews and describes kept ones, or shares a region. */
final class RegistryExchange {
    private static final int CREATED = 201;

    private record Prepared(String op) {}

    private record Shared(String region, long size) {}

    private record KeptAnswer(List<String> missing, Map<String, TensorResource.TensorEntry> tensors) {
        static KeptAnswer of(KeptRequest.Outcome outcome) {
            Map<String, TensorResource.TensorEntry> tensors = new LinkedHashMap<>();
            outcome.described()
                    .forEach(entry -> tensors.put(entry.name(), TensorResource.TensorEntry.referenceTo(entry)));
            return new KeptAnswer(outcome.missing(), tensors);
        }
    }

    private interface Save {
        void run(ResolvedHeaders resolved, MemorySegment body, Precondition condition);
    }

    private final ClientConnection client;
    private final Registries registries;
    private final RegistryRequest request;
    private final Exchange exchange;

    RegistryExchange(ClientConnection client, JobService service) {
        this.client = client;
        this.registries = service.registries();
        this.request = service.openRegistryRequest(client.tenant());
        this.exchange = new Exchange(client, request);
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

    void prepare() {
        String tenant = client.tenant();
        post(
                SavedPipelineReader::requireSize,
                body -> new Prepared(registries.pipelinesOf(tenant).prepare(body)));
    }

    void updateKept() {
        String tenant = client.tenant();
        post(
                KeptRequest::requireSize,
                body -> KeptAnswer.of(KeptRequest.read(body)
                        .applyTo(registries.tensorsOf(tenant).table())));
    }

    void shareRegion() {
        exchange.attempt(() -> {
            client.requireNoQuery("A POST to " + client.path());
            exchange.receiveFile(file -> exchange.await(() -> request.shareRegion(file), entry -> {
                client.holdUntilClosed(entry::close);
                exchange.attempt(() -> {
                    client.response().setStatusCode(CREATED);
                    exchange.answer(new Shared(entry.id(), entry.sizeBytes()));
                });
            }));
        });
    }

    void getTensor(String name) {
        client.request().resume();
        exchange.attempt(() -> {
            Format format = ResolvedHeaders.replyFormat(client.header(HttpHeaders.ACCEPT));
            offload(() -> request.readTensor(name), reading -> {
                client.putTag(reading.entry().tag());
                Download.send(client, request, format, format.bodyOf(name, reading.tensor()));
            });
        });
    }

    private void put(String kind, String name, Save save) {
        exchange.attempt(() -> {
            NameRule.STORED.check(kind, name);
            client.requireNoQuery("A PUT");
            ResolvedHeaders resolved = new ResolvedHeaders(null, Map.of(), client.header(HttpHeaders.CONTENT_TYPE), "");
            Precondition condition = Preconditions.of(client.request());
            exchange.receive(body -> save.run(resolved, body, condition));
        });
    }

    /** {@code work} makes the answer's document of the body. It may block, and the document may be long. */
    private void post(LongConsumer requireSize, Function<MemorySegment, Object> work) {
        exchange.attempt(() -> {
            client.requireNoQuery("A POST to " + client.path());
            requireSize.accept(client.declaredLength());
            exchange.receive(body -> offload(
                    () -> new PiecesBody(List.of(exchange.write(work.apply(body)))),
                    answer -> Download.send(client, request, Format.JSON, answer)));
        });
    }

    private <T> void offload(Callable<T> work, Consumer<T> then) {
        exchange.offload(work, done -> exchange.attempt(() -> then.accept(done)));
    }

    private void answer(Saved<?> saved, String tag, Object document) {
        if (!saved.replaced()) {
            client.response().setStatusCode(CREATED);
        }
        client.putTag(tag);
        exchange.answer(document);
    }
}
