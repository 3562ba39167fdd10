package io.warpline.store;

/** Where the two databases differ. */
enum Dialect {
    /** It has one writer, so there are no row locks to take. */
    SQLITE("CAST(unixepoch('subsec') * 1000 AS INTEGER)", "", ""),
    POSTGRESQL(
            "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)", " FOR UPDATE", " FOR UPDATE SKIP LOCKED");

    /** The database's clock, which is the same for every replica. */
    final String nowMillis;

    final String locking;
    final String skippingLocked;

    Dialect(String nowMillis, String locking, String skippingLocked) {
        this.nowMillis = nowMillis;
        this.locking = locking;
        this.skippingLocked = skippingLocked;
    }
}
