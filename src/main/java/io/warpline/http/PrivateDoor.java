package io.warpline.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.warpline.service.JobService;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/**
 * Lets this process send jobs through its own port to a second service. They go to a secret path, so no client can follow, and one that
 * arrives after the door has closed finds no route.
 */
public final class PrivateDoor implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final HttpLimits LIMITS = new HttpLimits(TIMEOUT);

    private final String path = "/rehearsal/" + UUID.randomUUID();
    private final JobService service;
    private final InetSocketAddress address;
    private final Route route;

    /** {@code router} serves {@code address}. */
    public PrivateDoor(Router router, InetSocketAddress address, JobService service) {
        this.service = service;
        this.address = address;
        this.route = router.route().order(Gate.ORDER - 1).handler(this::divert);
    }

    /** Sends job documents over a new connection, and throws unless each succeeds. The JDK's clients would take most of the time. */
    public void post(List<String> documents) throws IOException {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) TIMEOUT.toMillis());
            socket.connect(address, (int) TIMEOUT.toMillis());
            var responses = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            for (String document : documents) {
                byte[] body = document.getBytes(UTF_8);
                String head = "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                        + "Accept: application/json, */*;q=0.1\r\nContent-Length: " + body.length + "\r\n\r\n";
                socket.getOutputStream().write(head.getBytes(UTF_8));
                socket.getOutputStream().write(body);
                String status = responses.readLine();
                if (!"HTTP/1.1 200 OK".equals(status) || responses.lines().noneMatch(PrivateDoor::isAnswer)) {
                    throw new IOException("A job failed: " + status);
                }
            }
        }
    }

    @Override
    public void close() {
        route.remove();
    }

    /** A short answer is one line of JSON. */
    private static boolean isAnswer(String line) {
        return line.startsWith("{");
    }

    private void divert(RoutingContext routing) {
        if (path.equals(routing.request().path())) {
            Gate.assign(routing, JobService.DEFAULT_TENANT);
            new JobExchange(new Peer(routing, LIMITS), service).begin(null);
        } else {
            routing.next();
        }
    }
}
