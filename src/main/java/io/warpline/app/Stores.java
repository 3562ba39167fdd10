package io.warpline.app;

import io.warpline.device.StartupException;
import io.warpline.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import org.eclipse.microprofile.config.ConfigProvider;

/** Opens the store that the settings ask for. */
final class Stores {
    private static final String S3 = "s3://";

    private Stores() {}

    static Store open(Settings settings) {
        var limits = new Store.Limits(settings.maxQueuedSize(), settings.maxRetainedSize(), settings.retention());
        return settings.databaseUrl()
                .map(url -> shared(settings, url, limits))
                .orElseGet(() -> embedded(settings, limits));
    }

    private static Store embedded(Settings settings, Store.Limits limits) {
        try {
            return Store.embedded(settings.dataDir(), limits, InstantSource.system());
        } catch (IOException e) {
            throw FileFailures.unusable("WARPLINE_DATA_DIR", settings.dataDir(), e);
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
            throw new StartupException("The shared store (WARPLINE_DATABASE_URL, WARPLINE_PAYLOADS) cannot be used. "
                    + FileFailures.causeOf(e));
        }
    }

    private static Store.Location locationOf(Settings settings) {
        String location = settings.payloads().orElseGet(settings.dataDir()::toString);
        if (!location.startsWith(S3)) {
            return new Store.Folder(Path.of(location));
        }
        String[] parts = (location.endsWith("/") ? location : location + "/")
                .substring(S3.length())
                .split("/", 2);
        String region = settings.s3Region()
                .or(() -> ConfigProvider.getConfig().getOptionalValue("aws.region", String.class))
                .orElse("us-east-1");
        return new Store.Bucket(
                parts[0], parts[1], region, settings.s3Endpoint().orElse(null));
    }
}
