package io.warpline.store;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.warpline.problem.Code;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.BucketBlobs;
import io.warpline.store.sql.Database;
import io.warpline.testing.Bodies;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real server cannot be made to give most of these errors, so one on loopback gives the same one to every request. */
class BucketErrorsTest {
    private final List<String> methods = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private Database database;
    private Blobs bucket;
    private Payloads payloads;
    private volatile int status;
    private volatile String error;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        // With these the SDK looks no further for credentials.
        System.setProperty("aws.accessKeyId", "warpline");
        System.setProperty("aws.secretAccessKey", "warpline");
        System.setProperty("aws.disableEc2Metadata", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                methods.add(exchange.getRequestMethod());
                String answer = "<Error><Key>jobs/a</Key><Code>" + error + "</Code></Error>";
                if (status == 501 && exchange.getRequestMethod().equals("DELETE")) {
                    exchange.sendResponseHeaders(204, -1);
                    return;
                }
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody()
                        .write(Bodies.text(status == 200 ? "<DeleteResult>" + answer + "</DeleteResult>" : answer));
            }
        });
        server.start();
        bucket = new BucketBlobs(
                "warpline",
                "",
                "us-east-1",
                URI.create("http://127.0.0.1:" + server.getAddress().getPort()));
        database = Database.embedded(folder.resolve("db"), folder.resolve("reserve"));
        payloads = new Payloads(database, bucket, Headroom.NONE, InstantSource.system());
    }

    @AfterEach
    void close() {
        bucket.close();
        database.close();
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource({
        "403, AccessDenied, UNAVAILABLE",
        "403, InvalidAccessKeyId, UNAVAILABLE",
        "400, ExpiredToken, UNAVAILABLE",
        "404, NoSuchBucket, UNAVAILABLE",
        "507, XMinioStorageFull, UNAVAILABLE",
        "400, EntityTooLarge, TOO_LARGE",
        "413, '', TOO_LARGE",
        "403, InvalidObjectState, INTERNAL"
    })
    void onlyAnErrorAboutOneObjectIsNoOutage(int status, String error, Code code) {
        this.status = status;
        this.error = error;
        assertProblem(
                () -> payloads.read(new Payload(1, "jobs/a", null, null), MemorySegment.ofArray(new byte[1])), code);
        assertThat(payloads.outage.cause() != null).isEqualTo(code == Code.UNAVAILABLE);
    }

    @Test
    void anObjectThatCanNeverBeDeletedIsNotTriedForEver() {
        database.write(sql -> Payloads.drop(sql, Stream.of("jobs/a")));
        status = 200;
        error = "AccessDenied";
        assertProblem(payloads::sweep, Code.UNAVAILABLE);
        assertThat(litter()).containsExactly("jobs/a");
        error = "InvalidObjectState";
        payloads.sweep();
        assertThat(litter()).isEmpty();
    }

    @Test
    void aServerThatCannotDeleteInBatchesDeletesOneByOne() {
        database.write(sql -> Payloads.drop(sql, Stream.of("jobs/a", "jobs/b")));
        status = 501;
        error = "NotImplemented";
        payloads.sweep();
        assertThat(methods).containsExactly("POST", "DELETE", "DELETE");
        assertThat(litter()).isEmpty();
    }

    private List<String> litter() {
        return database.read(sql -> sql.createQuery("SELECT payload FROM litter")
                .mapTo(String.class)
                .list());
    }
}
