package io.warpline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RehearsalTest {
    @Test
    void everyRequestSucceedsAndNothingIsLeft() throws IOException {
        Vertx vertx = Vertx.vertx(new VertxOptions().setPreferNativeTransport(true));
        try {
            assumeTrue(vertx.isNativeTransportEnabled(), "Unix sockets need Netty's native transport");
            List<Path> before = folders();
            AtomicInteger asked = new AtomicInteger();

            assertThat(Rehearsal.run(vertx, () -> asked.incrementAndGet() > 20)).isEqualTo(20);
            assertThat(folders()).isEqualTo(before);
        } finally {
            vertx.close();
        }
    }

    private static List<Path> folders() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return files.filter(file -> file.toString().contains("warpline-rehearsal"))
                    .sorted()
                    .toList();
        }
    }
}
