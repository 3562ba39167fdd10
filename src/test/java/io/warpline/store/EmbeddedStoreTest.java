package io.warpline.store;

import io.warpline.testing.Databases;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;

class EmbeddedStoreTest extends StoreContract {
    @Override
    Store open() throws IOException {
        return Store.embedded(folder, LIMITS, () -> now);
    }

    @Override
    Path blobs() {
        return folder;
    }

    @Override
    void refuseJobs(String condition) throws SQLException {
        execute("CREATE TRIGGER refusal BEFORE UPDATE ON jobs WHEN " + condition
                + " BEGIN SELECT RAISE(ROLLBACK, 'not this'); END");
    }

    @Override
    void execute(String statements) throws SQLException {
        Databases.execute(Databases.urlOf(folder), statements);
    }
}
