-- A release whose own format is at least readable_from can work in this database. That allows rolling upgrades.
CREATE TABLE store_format (
    format        INTEGER NOT NULL,
    readable_from INTEGER NOT NULL
);
INSERT INTO store_format VALUES (3, 3);

-- Each change to a tensor or a pipeline raises the revision. The id is that of the marker among the payloads.
CREATE TABLE store (
    id       TEXT,
    revision BIGINT NOT NULL
);

-- A tensor's elements are the payload tensors/VERSION.npy. A pipeline's document is JSON in UTF-8.
-- A version that has been replaced or deleted is retired, and stays while a job holds it.
CREATE TABLE versions (
    version    TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    tenant     TEXT NOT NULL,
    name       TEXT NOT NULL,
    name_order BIGINT NOT NULL,
    retired_ms BIGINT,
    document   BYTEA
);
CREATE UNIQUE INDEX versions_current ON versions (kind, tenant, name) WHERE retired_ms IS NULL;
CREATE INDEX versions_retired ON versions (retired_ms) WHERE retired_ms IS NOT NULL;

-- Until a job ends, details is its order, and size_bytes and payload are about its body. Then they are its outcome and its outputs.
-- Without a payload, the body is in bodies and the outputs are here.
CREATE TABLE jobs (
    seq             BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    tenant          TEXT NOT NULL,
    operation       TEXT NOT NULL,
    state           TEXT NOT NULL,
    accepted_ms     BIGINT NOT NULL,
    due_ms          BIGINT NOT NULL,
    ended_ms        BIGINT,
    idempotency_key TEXT,
    fingerprint     TEXT,
    owner           TEXT,
    attempts        INTEGER NOT NULL DEFAULT 0,
    suspect         INTEGER NOT NULL DEFAULT 0,
    alone           INTEGER NOT NULL DEFAULT 0,
    deaths          INTEGER NOT NULL DEFAULT 0,
    size_bytes      BIGINT NOT NULL,
    payload         TEXT,
    details         BYTEA NOT NULL,
    outputs         BYTEA
);
CREATE UNIQUE INDEX jobs_by_key ON jobs (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX jobs_by_state ON jobs (tenant, state, seq);
CREATE INDEX jobs_queued ON jobs (suspect, due_ms, seq) WHERE state = 'queued';
-- Tenants take turns, so each has a queue of its own.
CREATE INDEX jobs_queued_by_tenant ON jobs (suspect, tenant, due_ms, seq) WHERE state = 'queued';
CREATE INDEX jobs_running ON jobs (owner) WHERE state = 'running';
CREATE INDEX jobs_ended ON jobs (tenant, ended_ms) WHERE ended_ms IS NOT NULL;

CREATE TABLE bodies (
    job   BIGINT PRIMARY KEY,
    bytes BYTEA NOT NULL
);

CREATE TABLE holds (
    job     BIGINT NOT NULL,
    version TEXT NOT NULL REFERENCES versions,
    PRIMARY KEY (job, version)
);
CREATE INDEX holds_by_version ON holds (version);

-- Payloads that no row names: they are being written, or are to be deleted.
CREATE TABLE litter (
    payload TEXT PRIMARY KEY,
    due_ms  BIGINT NOT NULL
);

CREATE TABLE replicas (
    id            TEXT PRIMARY KEY,
    lease_ends_ms BIGINT NOT NULL,
    seen_revision BIGINT NOT NULL
);

-- A tenant's bytes are the sum of its rows. Each replica writes only its own.
CREATE TABLE ledger (
    replica      TEXT NOT NULL,
    tenant       TEXT NOT NULL,
    queued_bytes BIGINT NOT NULL,
    ended_bytes  BIGINT NOT NULL,
    PRIMARY KEY (replica, tenant)
);

INSERT INTO store VALUES (NULL, 0);
