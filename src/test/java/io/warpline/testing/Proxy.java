package io.warpline.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;

/** Passes TCP on to a server on loopback, as slowly or as wrongly as a test asks. */
public final class Proxy implements AutoCloseable {
    private static final Duration HANG_CHECK = Duration.ofMillis(20);

    /** Added to each request that follows an answer. */
    public volatile Duration latency = Duration.ZERO;

    /** It accepts connections, and neither reads nor writes. */
    public volatile boolean isHung;

    /** It closes every connection that is used. */
    public volatile boolean isDown;

    /** Changes each piece of the server's answers, as ISO 8859-1. */
    public volatile UnaryOperator<String> rewrite = UnaryOperator.identity();

    /** How many requests there have been. */
    public final AtomicInteger requests = new AtomicInteger();

    private final ServerSocket listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final int target;

    public Proxy(int target) throws IOException {
        this.target = target;
        var _ = threads.submit(this::accept);
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private Void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            var _ = threads.submit(() -> {
                try (client;
                        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
                    AtomicBoolean isAnswered = new AtomicBoolean(true);
                    var _ = threads.submit(() -> pass(server, client, piece -> {
                        isAnswered.set(true);
                        return rewrite.apply(piece);
                    }));
                    return pass(client, server, piece -> {
                        if (isAnswered.getAndSet(false)) {
                            requests.incrementAndGet();
                            LockSupport.parkNanos(latency.toNanos());
                        }
                        return piece;
                    });
                }
            });
        }
    }

    private Void pass(Socket from, Socket to, UnaryOperator<String> change) throws IOException, InterruptedException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] piece = new byte[64 << 10];
            for (int count; (count = from.getInputStream().read(piece)) >= 0 && !isDown; ) {
                while (isHung) {
                    Thread.sleep(HANG_CHECK);
                }
                to.getOutputStream()
                        .write(change.apply(new String(piece, 0, count, ISO_8859_1))
                                .getBytes(ISO_8859_1));
            }
            return null;
        }
    }
}
