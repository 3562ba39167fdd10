package io.warpline.store;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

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
        try (Connection operator = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("warpline.db"));
                Statement statement = operator.createStatement()) {
            statement.executeUpdate("CREATE TRIGGER refusal BEFORE UPDATE ON jobs WHEN " + condition
                    + " BEGIN SELECT RAISE(ROLLBACK, 'not this'); END");
        }
    }
}
