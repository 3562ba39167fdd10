package io.warpline.testing;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.BiFunction;

/** An HTTP server on loopback that the service calls. */
public final class Endpoint implements AutoCloseable {
    public final String url;
    private final HttpServer server;

    /** {@code answer} gets the path and the body. Null is a 503. */
    public Endpoint(BiFunction<String, byte[], String> answer) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                String text = answer.apply(
                        exchange.getRequestURI().getPath(),
                        exchange.getRequestBody().readAllBytes());
                exchange.sendResponseHeaders(text == null ? 503 : 200, 0);
                exchange.getResponseBody().write(Bodies.text(text == null ? "" : text));
            }
        });
        server.start();
        url = "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
