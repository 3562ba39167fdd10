package io.warpline.app;

import io.warpline.device.StartupException;
import io.warpline.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;

/** Opens the store that the settings ask for. */
final class Stores {
    private static final String S3 = "s3://";

    private Stores() {}

    static Store open(Settings settings) {
        var limits = new Store.Limits(
                Checks.positive("MAX_QUEUED_SIZE", settings.maxQueuedSize().asLongValue()),
                Checks.positive("MAX_RETAINED_SIZE", settings.maxRetainedSize().asLongValue()),
                settings.retention());
        Checks.positive("RETENTION", settings.retention().toSeconds());
        Checks.positive("LEASE", settings.lease().toSeconds());
        return settings.databaseUrl()
                .map(url -> shared(settings, url, limits))
                .orElseGet(() -> embedded(settings, limits));
    }

    private static Store embedded(Settings settings, Store.Limits limits) {
        if (settings.payloads().isPresent()) {
            throw new StartupException(
                    "WARPLINE_PAYLOADS is for replicas that share a database. Set WARPLINE_DATABASE_URL too, or neither.");
        }
        try {
            return Store.embedded(settings.dataDir(), limits, InstantSource.system());
        } catch (IOException e) {
            throw Checks.unusable("WARPLINE_DATA_DIR", settings.dataDir(), e);
        }
    }

    private static Store shared(Settings settings, String url, Store.Limits limits) {
        var server = new Store.Server(
                url,
                settings.databaseUser().orElse(null),
                settings.databasePassword().orElse(null));
        try {
            return Store.shared(server, locationOf(settings), settings.dataDir(), limits, InstantSource.system());
        } catch (IOException e) {
            throw new StartupException(
                    "The shared store (WARPLINE_DATABASE_URL, WARPLINE_PAYLOADS) cannot be used. " + Checks.causeOf(e));
        }
    }

    private static Store.Location locationOf(Settings settings) {
        String location = settings.payloads().orElseGet(settings.dataDir()::toString);
        if (!location.contains("://")) {
            return new Store.Folder(Path.of(location));
        }
        if (!location.matches(S3 + "[^/]+(/.*)?")) {
            throw new StartupException("WARPLINE_PAYLOADS must be s3://BUCKET, s3://BUCKET/PREFIX or a folder.");
        }
        String[] parts = (location.endsWith("/") ? location : location + "/")
                .substring(S3.length())
                .split("/", 2);
        return new Store.Bucket(
                parts[0], parts[1], settings.s3Region(), settings.s3Endpoint().orElse(null));
    }
}
