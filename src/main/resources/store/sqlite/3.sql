-- Each change to a tensor or a pipeline raises the revision. The id is that of the marker among the payloads.
CREATE TABLE store (
    id       TEXT,
    revision INTEGER NOT NULL
) STRICT;

-- A tensor's elements are the payload tensors/VERSION.npy. A pipeline's document is JSON in UTF-8.
-- A version that has been replaced or deleted is retired, and stays while a job holds it.
CREATE TABLE versions (
    version    TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    tenant     TEXT NOT NULL,
    name       TEXT NOT NULL,
    name_order INTEGER NOT NULL,
    retired_ms INTEGER,
    document   BLOB
) STRICT;
CREATE UNIQUE INDEX versions_current ON versions (kind, tenant, name) WHERE retired_ms IS NULL;
CREATE INDEX versions_retired ON versions (retired_ms) WHERE retired_ms IS NOT NULL;

-- Until a job ends, details is its order, and size_bytes and payload are about its body. Then they are its outcome and its outputs.
-- Without a payload, the body is in bodies and the outputs are here.
CREATE TABLE jobs (
    seq             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    tenant          TEXT NOT NULL,
    operation       TEXT NOT NULL,
    state           TEXT NOT NULL,
    accepted_ms     INTEGER NOT NULL,
    due_ms          INTEGER NOT NULL,
    ended_ms        INTEGER,
    idempotency_key TEXT,
    fingerprint     TEXT,
    owner           TEXT,
    attempts        INTEGER NOT NULL DEFAULT 0,
    suspect         INTEGER NOT NULL DEFAULT 0,
    alone           INTEGER NOT NULL DEFAULT 0,
    deaths          INTEGER NOT NULL DEFAULT 0,
    size_bytes      INTEGER NOT NULL,
    payload         TEXT,
    details         BLOB NOT NULL,
    outputs         BLOB
) STRICT;
CREATE UNIQUE INDEX jobs_by_key ON jobs (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX jobs_by_state ON jobs (tenant, state, seq);
-- Tenants take turns, so each has a queue of its own.
CREATE INDEX jobs_queued_by_tenant ON jobs (suspect, tenant, due_ms, seq) WHERE state = 'queued';
CREATE INDEX jobs_running ON jobs (owner) WHERE state = 'running';
CREATE INDEX jobs_ended ON jobs (tenant, ended_ms) WHERE ended_ms IS NOT NULL;

CREATE TABLE bodies (
    job   INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE holds (
    job     INTEGER NOT NULL,
    version TEXT NOT NULL REFERENCES versions,
    PRIMARY KEY (job, version)
) STRICT;
CREATE INDEX holds_by_version ON holds (version);

-- Payloads that no row names: they are being written, or are to be deleted.
CREATE TABLE litter (
    payload TEXT PRIMARY KEY,
    due_ms  INTEGER NOT NULL
) STRICT;

CREATE TABLE replicas (
    id            TEXT PRIMARY KEY,
    lease_ends_ms INTEGER NOT NULL,
    seen_revision INTEGER NOT NULL
) STRICT;

-- A tenant's bytes are the sum of its rows. Each replica writes only its own.
CREATE TABLE ledger (
    replica      TEXT NOT NULL,
    tenant       TEXT NOT NULL,
    queued_bytes INTEGER NOT NULL,
    ended_bytes  INTEGER NOT NULL,
    PRIMARY KEY (replica, tenant)
) STRICT;

INSERT INTO store VALUES (NULL, 0);
PRAGMA user_version = 3;
