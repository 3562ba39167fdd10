package io.warpline.store;

import java.io.IOException;
import java.nio.file.Path;

class EmbeddedStoreTest extends StoreContract {
    @Override
    Store open() throws IOException {
        return Store.embedded(folder, LIMITS, () -> now);
    }

    @Override
    Path blobs() {
        return folder;
    }
}
