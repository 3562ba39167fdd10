package io.warpline.testing;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

public final class S3 extends Server {
    public final URI endpoint = URI.create("http://127.0.0.1:" + port);

    public S3() throws IOException {
        // With these the SDK looks no further for credentials.
        System.setProperty("aws.accessKeyId", "warpline");
        System.setProperty("aws.secretAccessKey", "warpline");
        System.setProperty("aws.disableEc2Metadata", "true");
        start();
    }

    /** For a {@link RunningService}. */
    public String settings() {
        return settingsAt(endpoint);
    }

    /** The same through a {@link Proxy}. */
    public static String settingsAt(URI endpoint) {
        return "WARPLINE_PAYLOADS=s3://warpline/replicas WARPLINE_S3_ENDPOINT=" + endpoint
                + " AWS_ACCESS_KEY_ID=warpline AWS_SECRET_ACCESS_KEY=warpline AWS_EC2_METADATA_DISABLED=true";
    }

    /** Changes a payload of the replicas that have these {@link #settings}. */
    public void replace(String name, byte[] bytes) {
        try (S3Client client = S3Client.builder()
                .endpointOverride(endpoint)
                .region(Region.US_EAST_1)
                .forcePathStyle(true)
                .build()) {
            client.putObject(
                    request -> request.bucket("warpline").key("replicas/" + name), RequestBody.fromBytes(bytes));
        }
    }

    /** The server keeps each object as an entry under this folder. */
    public Path objects() {
        return folder.resolve("objects/warpline");
    }

    @Override
    protected ProcessBuilder command() {
        return new ProcessBuilder("bin/s3", Integer.toString(port), folder.toString());
    }

    @Override
    protected void probe() throws IOException {
        endpoint.resolve("/minio/health/cluster").toURL().openStream().close();
    }
}
