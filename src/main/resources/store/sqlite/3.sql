-- Tenants take turns, so each has a queue of its own.
DROP INDEX jobs_queued;
CREATE INDEX jobs_queued_by_tenant ON jobs (suspect, tenant, due_ms, seq) WHERE state = 'queued';
PRAGMA user_version = 3;
