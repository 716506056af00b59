-- +goose Up

-- The owner is what a run is resumed by: a macro's id, or a name for a macro file. It is empty for a run that cannot be.
ALTER TABLE runs ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN spec TEXT NOT NULL DEFAULT '{}'; -- JSON: how it was asked for
CREATE INDEX runs_by_owner ON runs (owner, started_at);

-- A pending row was cut off before it could send anything, so a resumed run takes it again.
ALTER TABLE run_rows ADD COLUMN pending INTEGER NOT NULL DEFAULT 0;

-- What became of each key. It outlasts the runs, so that pruning them never has a row sent again.
CREATE TABLE row_keys (
    owner  TEXT    NOT NULL,
    digest TEXT    NOT NULL, -- of the key's value
    status TEXT    NOT NULL, -- of the row
    run_id TEXT    NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (owner, digest)
);
