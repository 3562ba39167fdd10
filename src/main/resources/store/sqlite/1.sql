-- The elements are in tensors/VERSION.npy.
CREATE TABLE tensors (
    tenant  TEXT NOT NULL,
    name    TEXT NOT NULL,
    version TEXT NOT NULL UNIQUE,
    PRIMARY KEY (tenant, name)
) STRICT;

-- The document is JSON in UTF-8. Rows keep the order in which their names were first saved.
CREATE TABLE pipelines (
    tenant   TEXT NOT NULL,
    name     TEXT NOT NULL,
    version  TEXT NOT NULL UNIQUE,
    document BLOB NOT NULL,
    PRIMARY KEY (tenant, name)
) STRICT;
