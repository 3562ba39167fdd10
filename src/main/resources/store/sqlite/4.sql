-- A checksum is a CRC-32C, and is null for what format 3 stored. Those of a version are of its file or its document.
ALTER TABLE versions ADD checksum INTEGER;
ALTER TABLE jobs ADD order_checksum INTEGER;
ALTER TABLE jobs ADD body_checksum INTEGER;
ALTER TABLE jobs ADD outcome_checksum INTEGER;
ALTER TABLE jobs ADD outputs_checksum INTEGER;

-- The room that is kept for results, until their jobs end.
ALTER TABLE jobs ADD reserved_bytes INTEGER;
ALTER TABLE ledger ADD reserved_bytes INTEGER NOT NULL DEFAULT 0;
CREATE INDEX ledger_by_tenant ON ledger (tenant);

-- Ended jobs whose outcome a client has had. Only these may be forgotten before their time.
CREATE TABLE fetched (
    job    INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    tenant TEXT NOT NULL
) STRICT;
CREATE INDEX fetched_by_tenant ON fetched (tenant, job);

-- A deleted stream has no document, and is cleared once its group and its changelog are gone. It begins in its source at start.
-- The column state is what the state of its keys rests on.
CREATE TABLE streams (
    tenant     TEXT NOT NULL,
    name       TEXT NOT NULL,
    generation INTEGER NOT NULL,
    version    TEXT UNIQUE,
    document   BLOB,
    checksum   INTEGER,
    pipeline   TEXT,
    state      TEXT,
    start      TEXT,
    deleted_ms INTEGER,
    cleared_ms INTEGER,
    PRIMARY KEY (tenant, name, generation)
) STRICT;

PRAGMA user_version = 4;
