package io.warpline.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import io.warpline.access.Authenticator;
import io.warpline.access.Origins;
import io.warpline.device.Futures;
import io.warpline.service.JobService;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The job routes on a Unix socket, for this process to call itself. It asks for no key, so its folder must be private. */
public final class PrivateDoor implements AutoCloseable {
    private static final HttpLimits LIMITS = new HttpLimits(Duration.ofSeconds(5));

    private final Path socket;
    private final HttpServer server;

    /** Vert.x must have its native transport. */
    public PrivateDoor(Vertx vertx, JobService service, Path socket) {
        Router router = Router.router(vertx);
        Access open =
                new Access(new Authenticator(null, null), new Origins(Origins.HostCheck.EVERYBODY, List.of()), _ -> {});
        new Gate(open, LIMITS).install(router);
        new JobRoutes(service, LIMITS, new ModelStatistics()).install(router);
        this.socket = socket;
        this.server = Futures.join(vertx.createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                .requestHandler(router)
                .listen(SocketAddress.domainSocketAddress(socket.toString()))
                .toCompletionStage()
                .toCompletableFuture());
    }

    /** Sends a job document on a new connection, and returns the whole response. */
    public String post(String document) throws IOException {
        String head = "POST " + JobRoutes.JOBS + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                + "Content-Type: application/json\r\nAccept: application/json, */*;q=0.1\r\n"
                + "Content-Length: " + document.getBytes(UTF_8).length + "\r\n\r\n";
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            Channels.newOutputStream(channel).write((head + document).getBytes(UTF_8));
            return new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
        }
    }

    @Override
    public void close() {
        var _ = Futures.join(server.close().toCompletionStage().toCompletableFuture());
    }
}
