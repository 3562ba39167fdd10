package io.warpline.store.sql;

import com.zaxxer.hikari.HikariConfig;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** How connections to each database are made. */
final class Pools {
    private static final int CONNECTIONS = 8;

    /** How long a request waits for a database that is down, before its 503. */
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

    private static final Duration STARTUP_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(40);

    /** Several small jobs then share a page, and each commit makes few writes. */
    private static final int PAGE_BYTES = 32 << 10;

    private static final int CACHE_KIBIBYTES = 16 << 10;

    private Pools() {}

    static HikariConfig sqlite(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        config.setPageSize(PAGE_BYTES);
        config.setCacheSize(-CACHE_KIBIBYTES);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        config.enforceForeignKeys(true);
        config.setGetGeneratedKeys(false);
        SQLiteDataSource source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file.toUri());
        HikariConfig pool = pool();
        pool.setDataSource(source);
        // After the page size, which a file in this mode cannot change.
        pool.setConnectionInitSql("PRAGMA journal_mode = WAL");
        pool.setMaximumPoolSize(CONNECTIONS / 2);
        pool.setConnectionTimeout(ANSWER_TIMEOUT.toMillis());
        pool.setMaxLifetime(0);
        return pool;
    }

    static HikariConfig postgres(String url, @Nullable String user, @Nullable String password) {
        HikariConfig pool = pool();
        pool.setDriverClassName("org.postgresql.Driver");
        pool.setJdbcUrl(url);
        pool.setUsername(user);
        pool.setPassword(password);
        pool.addDataSourceProperty("ApplicationName", "warpline");
        pool.addDataSourceProperty("socketTimeout", Long.toString(ANSWER_TIMEOUT.toSeconds()));
        // A pooler such as PgBouncer gives each transaction any connection, so nothing may stay in one.
        pool.addDataSourceProperty("prepareThreshold", "0");
        // That has the server plan each statement anew, so a batch of inserts goes as a few.
        pool.addDataSourceProperty("reWriteBatchedInserts", "true");
        // A standby would refuse writes, and answer reads from the past.
        pool.addDataSourceProperty("targetServerType", "primary");
        pool.addDataSourceProperty("hostRecheckSeconds", "1");
        pool.setMaximumPoolSize(CONNECTIONS);
        pool.setConnectionTimeout(CONNECT_TIMEOUT.toMillis());
        pool.setValidationTimeout(CONNECT_TIMEOUT.dividedBy(2).toMillis());
        pool.setInitializationFailTimeout(STARTUP_TIMEOUT.toMillis());
        return pool;
    }

    private static HikariConfig pool() {
        HikariConfig pool = new HikariConfig();
        pool.setPoolName("store");
        return pool;
    }
}
