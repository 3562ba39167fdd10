-- It only adds, so replicas of format 3 keep working. A job has separate checksums for before and after its end, since such a replica may end it.

-- A checksum is a CRC-32C, and is null for what format 3 stored. Those of a version are of its file or its document.
ALTER TABLE versions ADD checksum BIGINT;
ALTER TABLE jobs ADD order_checksum BIGINT;
ALTER TABLE jobs ADD body_checksum BIGINT;
ALTER TABLE jobs ADD outcome_checksum BIGINT;
ALTER TABLE jobs ADD outputs_checksum BIGINT;

-- The room that is kept for results, until their jobs end.
ALTER TABLE jobs ADD reserved_bytes BIGINT;
ALTER TABLE ledger ADD reserved_bytes BIGINT NOT NULL DEFAULT 0;
CREATE INDEX ledger_by_tenant ON ledger (tenant);

-- Ended jobs whose outcome a client has had. Only these may be forgotten before their time.
CREATE TABLE fetched (
    job    BIGINT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    tenant TEXT NOT NULL
);
CREATE INDEX fetched_by_tenant ON fetched (tenant, job);

-- A deleted stream has no document, and is cleared once its group and its changelog are gone. It begins in its source at start.
-- The column state is what the state of its keys rests on.
CREATE TABLE streams (
    tenant     TEXT NOT NULL,
    name       TEXT NOT NULL,
    generation BIGINT NOT NULL,
    version    TEXT UNIQUE,
    document   BYTEA,
    checksum   BIGINT,
    pipeline   TEXT,
    state      TEXT,
    start      TEXT,
    deleted_ms BIGINT,
    cleared_ms BIGINT,
    PRIMARY KEY (tenant, name, generation)
);

UPDATE store_format SET format = 4;
