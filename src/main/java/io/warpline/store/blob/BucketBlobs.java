package io.warpline.store.blob;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.wire.bytes.Segments;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.FilenameUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Payloads as objects in an S3-compatible bucket. The credentials come from wherever the AWS SDK looks. */
public final class BucketBlobs implements Blobs {
    private static final Logger LOG = Logger.getLogger(BucketBlobs.class);

    /**
     * The limits of one request.
     *
     * @param partBytes a larger object goes in parts of this size
     * @param stall how long a request may go without progress
     */
    record Limits(long partBytes, Duration stall) {
        static final Limits S3 = new Limits(5L << 30, Duration.ofSeconds(10));
    }

    private static final int MAX_CONNECTIONS = 128;

    /** Joining the parts shows no progress that we can see. */
    private static final Duration MAX_JOIN_TIME = Duration.ofMinutes(10);

    private static final String PROBE = "probe";
    private static final int CONTENT_TOO_LARGE = 413;

    /** How a server answers that can delete only one object at a time. */
    private static final Set<Integer> NOT_SUPPORTED = Set.of(400, 405, 501);

    /** Errors about one object. Any other, be it a key, a policy, a region or a quota, stops them all until an operator mends it. */
    private static final Set<String> OBJECT_ERRORS =
            Set.of("InvalidObjectState", "InvalidObjectName", "XMinioInvalidObjectName", "KeyTooLongError");

    private final S3Client client;
    private final String bucket;
    private final String prefix;
    private final Limits limits;

    /** @param endpoint null for Amazon's own */
    public BucketBlobs(String bucket, String prefix, String region, @Nullable URI endpoint) {
        this(bucket, prefix, region, endpoint, Limits.S3);
    }

    BucketBlobs(String bucket, String prefix, String region, @Nullable URI endpoint, Limits limits) {
        S3ClientBuilder builder = S3Client.builder()
                .region(Region.of(region))
                .httpClientBuilder(Apache5HttpClient.builder()
                        .maxConnections(MAX_CONNECTIONS)
                        .socketTimeout(limits.stall()))
                // Other makers' servers seldom have Amazon's newer checksums, and payloads have their own.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED);
        if (endpoint != null) {
            // Nor do they have a host name for each bucket.
            builder.endpointOverride(endpoint).forcePathStyle(true).addPlugin(LegacyMd5Plugin.create());
        }
        this.client = builder.build();
        this.bucket = bucket;
        this.prefix = prefix;
        this.limits = limits;
    }

    @Override
    public void write(String name, List<MemorySegment> pieces) throws IOException {
        String key = prefix + name;
        if (Segments.totalBytes(pieces) <= limits.partBytes()) {
            upload(
                    pieces,
                    body -> client.putObject(request -> request.bucket(bucket).key(key), body));
        } else {
            writeInParts(key, pieces);
        }
    }

    /** Without the permission to list the bucket, a missing object is denied too. It is told apart by a neighbour that can be read. */
    @Override
    public InputStream open(String name) throws IOException {
        try {
            return get(name);
        } catch (AccessDeniedException denied) {
            writeAndRead(FilenameUtils.getPath(name) + PROBE);
        }
        try {
            return get(name);
        } catch (AccessDeniedException stillDenied) {
            throw new NoSuchFileException(name);
        }
    }

    @Override
    public void delete(List<String> names) throws IOException {
        List<ObjectIdentifier> objects = names.stream()
                .map(name -> ObjectIdentifier.builder().key(prefix + name).build())
                .toList();
        List<S3Error> errors;
        try {
            errors = call(() -> client.deleteObjects(request -> request.bucket(bucket)
                            .delete(delete -> delete.objects(objects).quiet(true))))
                    .errors();
        } catch (IOException e) {
            if (!(e.getCause() instanceof S3Exception answer && NOT_SUPPORTED.contains(answer.statusCode()))) {
                throw e;
            }
            deleteEach(objects);
            return;
        }
        for (S3Error error : errors) {
            if (OBJECT_ERRORS.contains(error.code())) {
                warnOfUndeletable(error.key(), error.code());
            } else if (!"NoSuchKey".equals(error.code())) {
                throw new IOException("Deleting is refused with " + error.code() + ": " + error.message());
            }
        }
    }

    @Override
    public void probe() throws IOException {
        writeAndRead(PROBE);
    }

    @Override
    public void close() {
        client.close();
    }

    private void writeInParts(String key, List<MemorySegment> pieces) throws IOException {
        String id = call(() -> client.createMultipartUpload(
                        request -> request.bucket(bucket).key(key)))
                .uploadId();
        try {
            List<CompletedPart> parts = new ArrayList<>();
            for (long offset = 0; offset < Segments.totalBytes(pieces); offset += limits.partBytes()) {
                int number = parts.size() + 1;
                String tag = upload(
                                Segments.slice(pieces, offset, limits.partBytes()),
                                body -> client.uploadPart(
                                        request -> request.bucket(bucket)
                                                .key(key)
                                                .uploadId(id)
                                                .partNumber(number),
                                        body))
                        .eTag();
                parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
            }
            call(
                    new StallGuard(MAX_JOIN_TIME),
                    () -> client.completeMultipartUpload(request ->
                            request.bucket(bucket).key(key).uploadId(id).multipartUpload(whole -> whole.parts(parts))));
        } catch (IOException failure) {
            try {
                call(() -> client.abortMultipartUpload(
                        request -> request.bucket(bucket).key(key).uploadId(id)));
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }

    private <T> T upload(List<MemorySegment> pieces, Function<RequestBody, T> request) throws IOException {
        StallGuard guard = new StallGuard(limits.stall());
        RequestBody body = RequestBody.fromContentProvider(
                () -> guard.watch(new SequenceInputStream(Collections.enumeration(
                        pieces.stream().map(Segments::stream).toList()))),
                Segments.totalBytes(pieces),
                "application/octet-stream");
        return call(guard, () -> request.apply(body));
    }

    private InputStream get(String name) throws IOException {
        return call(() -> client.getObject(request -> request.bucket(bucket).key(prefix + name)));
    }

    private void writeAndRead(String name) throws IOException {
        write(name, List.of());
        get(name).close();
    }

    private void deleteEach(List<ObjectIdentifier> objects) throws IOException {
        for (ObjectIdentifier object : objects) {
            try {
                call(() -> client.deleteObject(request -> request.bucket(bucket).key(object.key())));
            } catch (NoSuchFileException e) {
                LOG.debug("The object is gone already", e);
            } catch (Refused e) {
                warnOfUndeletable(object.key(), e.problem.detail());
            }
        }
    }

    private static void warnOfUndeletable(String key, String reason) {
        LOG.warnf("The object %s is no longer needed, but cannot be deleted: %s", key, reason);
    }

    private <T> T call(Supplier<T> request) throws IOException {
        return call(new StallGuard(limits.stall()), request);
    }

    private static <T> T call(StallGuard guard, Supplier<T> request) throws IOException {
        try {
            return guard.call(request);
        } catch (NoSuchKeyException e) {
            throw new NoSuchFileException(e.getMessage());
        } catch (S3Exception e) {
            throw failureOf(e);
        } catch (SdkException | UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static IOException failureOf(S3Exception error) {
        String code = Optional.ofNullable(error.awsErrorDetails())
                .map(AwsErrorDetails::errorCode)
                .orElse("");
        if (code.equals("EntityTooLarge") || error.statusCode() == CONTENT_TOO_LARGE) {
            return new Refused(Problem.tooLarge("The bucket refuses a payload of this size. Send a smaller batch."));
        }
        if (code.equals("AccessDenied")) {
            return new AccessDeniedException(error.getMessage());
        }
        return OBJECT_ERRORS.contains(code)
                ? new Refused(Problem.of(
                        Code.INTERNAL, "The bucket refuses this payload with %s, and would do so again.", code))
                : new IOException(error.getMessage(), error);
    }
}
