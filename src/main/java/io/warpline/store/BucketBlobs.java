package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.Segments;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Payloads as objects in an S3-compatible bucket. The credentials come from wherever the AWS SDK looks. */
final class BucketBlobs implements Blobs {
    /** What S3 takes in one request. */
    private static final long MAX_OBJECT_BYTES = 5L << 30;

    private static final int CONTENT_TOO_LARGE = 413;

    /** Errors about one object. Any other, be it a key, a policy, a region or a quota, stops them all until an operator mends it. */
    private static final Set<String> OBJECT_ERRORS =
            Set.of("InvalidObjectState", "InvalidObjectName", "XMinioInvalidObjectName", "KeyTooLongError");

    private final S3Client client;
    private final String bucket;
    private final String prefix;

    BucketBlobs(Store.Bucket location) {
        S3ClientBuilder builder = S3Client.builder().region(Region.of(location.region()));
        URI endpoint = location.endpoint();
        if (endpoint != null) {
            // Other makers' servers seldom have a host name for each bucket, or Amazon's trailing checksums.
            builder.endpointOverride(endpoint)
                    .forcePathStyle(true)
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED);
        }
        this.client = builder.build();
        this.bucket = location.name();
        this.prefix = location.prefix();
    }

    @Override
    public void write(String name, List<MemorySegment> pieces) throws IOException {
        long sizeBytes = Segments.totalBytes(pieces);
        if (sizeBytes > MAX_OBJECT_BYTES) {
            throw new Refused(Problem.tooLarge(
                    "A bucket takes payloads of up to %s, and this one has %s. Send a smaller batch.",
                    ByteSizes.describe(MAX_OBJECT_BYTES), ByteSizes.describe(sizeBytes)));
        }
        RequestBody body = RequestBody.fromContentProvider(
                () -> new SequenceInputStream(Collections.enumeration(
                        pieces.stream().map(Segments::stream).toList())),
                sizeBytes,
                "application/octet-stream");
        call(() -> client.putObject(request -> request.bucket(bucket).key(prefix + name), body));
    }

    @Override
    public InputStream open(String name) throws IOException {
        return call(() -> client.getObject(request -> request.bucket(bucket).key(prefix + name)));
    }

    @Override
    public void delete(String name) throws IOException {
        call(() -> client.deleteObject(request -> request.bucket(bucket).key(prefix + name)));
    }

    @Override
    public void close() {
        client.close();
    }

    private static <T> T call(Supplier<T> request) throws IOException {
        try {
            return request.get();
        } catch (NoSuchKeyException e) {
            throw new NoSuchFileException(e.getMessage());
        } catch (S3Exception e) {
            throw failureOf(e);
        } catch (SdkException e) {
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
        return OBJECT_ERRORS.contains(code)
                ? new Refused(Problem.of(
                        Code.INTERNAL, "The bucket refuses this payload with %s, and would do so again.", code))
                : new IOException(error.getMessage(), error);
    }
}
