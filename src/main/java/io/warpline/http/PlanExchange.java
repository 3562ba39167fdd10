package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Download;
import io.warpline.http.transfer.Exchange;
import io.warpline.service.JobService;
import io.warpline.service.PlanRequest;
import io.warpline.service.admission.PlanReport;
import io.warpline.wire.Format;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.Query;
import io.warpline.wire.bytes.PiecesBody;
import io.warpline.wire.bytes.ResultBody;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** One request for a job's plan: receive, plan, answer. */
final class PlanExchange {
    private final ClientConnection client;
    private final PlanRequest request;
    private final Exchange exchange;

    PlanExchange(ClientConnection client, JobService service) {
        this.client = client;
        this.request = service.openPlanRequest(client.tenant());
        this.exchange = new Exchange(client, request);
    }

    void begin() {
        exchange.attempt(() -> {
            JobHeaders headers = new JobHeaders(
                    null, Query.parse(client.request().query()), client.header(HttpHeaders.CONTENT_TYPE), "", false);
            exchange.receive(body -> exchange.await(
                    () -> explain(headers, body),
                    answer -> exchange.attempt(() -> Download.send(client, request, Format.JSON, answer))));
        });
    }

    /** The document of a long plan takes too long to write on an event loop. */
    private ResultBody explain(JobHeaders headers, MemorySegment body) {
        PlanReport report = request.explain(headers, body);
        return new PiecesBody(List.of(exchange.write(PlanDocument.of(report.explanation(), report.estimate()))));
    }
}
