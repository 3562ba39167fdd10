package io.warpline.http.streams;

import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Download;
import io.warpline.http.transfer.Exchange;
import io.warpline.http.transfer.Preconditions;
import io.warpline.kafka.streams.StreamSupervisor;
import io.warpline.problem.NameRule;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import io.warpline.service.RequestScope;
import io.warpline.service.registry.Precondition;
import io.warpline.service.registry.Saved;
import io.warpline.service.registry.SavedStream;
import io.warpline.service.streams.Streams;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.Format;
import io.warpline.wire.bytes.PiecesBody;
import io.warpline.wire.json.StreamReader;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** One request that saves a stream or tries a record. */
public final class StreamExchange {
    private static final int CREATED = 201;

    /** Far more than a broker takes by default. */
    private static final long MAX_RECORD_BYTES = 64 << 20;

    private final ClientConnection client;
    private final StreamSupervisor supervisor;
    private final Streams streams;
    private final RequestScope request;
    private final Exchange exchange;

    public StreamExchange(ClientConnection client, JobService service, StreamSupervisor supervisor) {
        this.client = client;
        this.supervisor = supervisor;
        this.streams = supervisor.streams();
        this.request = service.openRegistryRequest(client.tenant());
        this.exchange = new Exchange(client, request);
    }

    public void put(String name) {
        record Answer(Saved<SavedStream> saved, MemorySegment json) {}
        String tenant = client.tenant();
        exchange.attempt(() -> {
            NameRule.STORED.check("stream", name);
            client.requireNoQuery("A PUT");
            StreamReader.requireSize(client.declaredLength());
            Precondition condition = Preconditions.of(client.request());
            exchange.receive(body -> exchange.await(
                    () -> {
                        Saved<SavedStream> saved = streams.save(tenant, name, StreamReader.compact(body), condition);
                        return new Answer(
                                saved,
                                exchange.write(StreamDocuments.of(saved.entry(), supervisor.measure(saved.entry()))));
                    },
                    answer -> exchange.attempt(() -> {
                        if (!answer.saved().replaced()) {
                            client.response().setStatusCode(CREATED);
                        }
                        client.putTag(answer.saved().entry().version());
                        send(answer.json());
                    })));
        });
    }

    public void tryRecord(String name) {
        exchange.attempt(() -> {
            client.requireNoQuery("A trial");
            requireSize(client.declaredLength());
            SavedStream stream = streams.registry().get(client.tenant(), name);
            exchange.receive(body -> exchange.await(
                    () -> {
                        requireSize(body.byteSize());
                        return exchange.write(new StreamDocuments.Trial(streams.tryRecord(stream, body).stream()
                                .map(StreamDocuments.Written::of)
                                .toList()));
                    },
                    json -> exchange.attempt(() -> send(json))));
        });
    }

    private void send(MemorySegment json) {
        Download.send(client, request, Format.JSON, new PiecesBody(List.of(json)));
    }

    private static void requireSize(long sizeBytes) {
        if (sizeBytes > MAX_RECORD_BYTES) {
            throw Problem.tooLarge("A record may have up to %s.", ByteSizes.describe(MAX_RECORD_BYTES));
        }
    }
}
