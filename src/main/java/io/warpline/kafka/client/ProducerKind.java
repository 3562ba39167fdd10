package io.warpline.kafka.client;

/**
 * A producer has one limit for both a record and a request, and fills its requests up to it. Hosted brokers close the connection at
 * a request over a mebibyte. So records that fit that have a producer of their own, and the others are opened only if needed.
 */
public enum ProducerKind {
    ORDINARY(1_040_000, "none"),
    LARGE(64 << 20, "none"),
    COMPRESSING(64 << 20, "lz4");

    public final int maxRequestBytes;
    public final String compression;

    ProducerKind(int maxRequestBytes, String compression) {
        this.maxRequestBytes = maxRequestBytes;
        this.compression = compression;
    }
}
