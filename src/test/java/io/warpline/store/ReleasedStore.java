package io.warpline.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.compress.archivers.ArchiveException;
import org.apache.commons.compress.archivers.examples.Expander;

/** A store that a release has written, from {@code src/test/resources/stores}. */
record ReleasedStore(int format) {
    static final List<ReleasedStore> FORMATS = List.of(new ReleasedStore(3));

    void unpackEmbedded(Path folder) throws IOException, ArchiveException {
        unpack("sqlite.zip", folder);
    }

    /** {@code url} is that of an empty database. */
    void unpackShared(String url, Path payloads) throws IOException, ArchiveException, SQLException {
        unpack("postgresql.zip", payloads);
        try (Connection connection = DriverManager.getConnection(url)) {
            connection.createStatement().execute(Files.readString(payloads.resolve("dump.sql")));
        }
    }

    private void unpack(String archive, Path folder) throws IOException, ArchiveException {
        new Expander().expand(Path.of("src/test/resources/stores/format-" + format, archive), folder);
    }
}
