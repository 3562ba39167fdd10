package io.warpline.store.blob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.testing.Postgres;
import io.warpline.testing.Proxy;
import io.warpline.testing.S3;
import io.warpline.testing.Server;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** A real bucket, behind a proxy. */
@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class BucketTest {
    /** The least that S3 takes. */
    private static final int PART_BYTES = 5 << 20;

    @AutoClose
    static S3 s3;

    @AutoClose
    private final Proxy proxy = new Proxy(s3.port);

    private final String prefix = UUID.randomUUID().toString();

    @AutoClose
    private final Blobs bucket = open(new BucketBlobs.Limits(PART_BYTES, Server.PATIENCE));

    BucketTest() throws IOException {}

    @BeforeAll
    static void startServer() throws IOException {
        s3 = new S3();
    }

    @Test
    void aLargePayloadGoesInParts() throws IOException {
        byte[] bytes = new byte[2 * PART_BYTES + 7];
        new Random(1).nextBytes(bytes);
        MemorySegment whole = MemorySegment.ofArray(bytes);
        bucket.write(
                "jobs/a",
                List.of(whole.asSlice(0, 128), whole.asSlice(128, PART_BYTES), whole.asSlice(128 + PART_BYTES)));
        try (InputStream read = bucket.open("jobs/a")) {
            assertThat(Arrays.mismatch(read.readAllBytes(), bytes)).isNegative();
        }
        try (Stream<Path> files = Files.walk(s3.objects().resolve(prefix))) {
            assertThat(files.map(file -> file.getFileName().toString())).contains("part.1", "part.2", "part.3");
        }
    }

    @Test
    void manyObjectsAreDeletedAtOnce() throws IOException {
        List<String> names = IntStream.range(0, Blobs.MAX_DELETED_AT_ONCE)
                .mapToObj(number -> "jobs/" + number)
                .toList();
        for (String name : names.subList(0, 5)) {
            bucket.write(name, List.of());
        }
        proxy.requests.set(0);
        bucket.delete(names);
        assertThat(proxy.requests).hasValueLessThanOrEqualTo(2);
        assertThat(s3.objects().resolve(prefix)).doesNotExist();
    }

    @Test
    void aHungBucketFailsEveryKindOfRequest() throws IOException {
        proxy.isHung = true;
        try (Blobs impatient = open(new BucketBlobs.Limits(Long.MAX_VALUE, Duration.ofMillis(500)));
                Arena arena = Arena.ofShared()) {
            // More than the sockets' buffers take.
            List<MemorySegment> large = List.of(arena.allocate(64 << 20));
            List<ThrowingCallable> requests = List.of(
                    () -> impatient.write("jobs/a", large),
                    () -> impatient.open("jobs/a"),
                    () -> impatient.delete(List.of("jobs/a")));
            requests.forEach(request -> assertThatThrownBy(request).isExactlyInstanceOf(IOException.class));
        }
    }

    @Test
    void aMissingObjectIsMissingWithoutThePermissionToList() {
        // As Amazon's answers then. The length stays the same.
        proxy.rewrite = answer -> answer.replace("404 Not Found", "403 Forbidden")
                .replace("NoSuchKey</Code><Message>The", "AccessDenied</Code><Message>");
        assertThatThrownBy(() -> bucket.open("jobs/a"))
                .isInstanceOf(NoSuchFileException.class)
                .hasMessage("jobs/a");
    }

    private Blobs open(BucketBlobs.Limits limits) {
        return new BucketBlobs("warpline", prefix + "/", "us-east-1", proxy.endpoint(), limits);
    }
}
