-- Tenants take turns, so each has a queue of its own.
-- The old index stays for replicas of format 2, which may still be running.
CREATE INDEX jobs_queued_by_tenant ON jobs (suspect, tenant, due_ms, seq) WHERE state = 'queued';
UPDATE store_format SET format = 3;
