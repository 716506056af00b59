-- +goose Up
-- Times are milliseconds since 1970. Columns that hold JSON say so.

CREATE TABLE macros (
    id         TEXT PRIMARY KEY,
    name       TEXT    NOT NULL,
    version    INTEGER NOT NULL,
    summary    TEXT    NOT NULL, -- JSON: what a list shows, so that it need not read each body
    created_at BIGINT  NOT NULL,
    updated_at BIGINT  NOT NULL
);
CREATE INDEX macros_by_name ON macros (name);

CREATE TABLE macro_versions (
    macro_id   TEXT    NOT NULL REFERENCES macros (id) ON DELETE CASCADE,
    version    INTEGER NOT NULL,
    body       TEXT    NOT NULL, -- JSON: a macro file
    created_at BIGINT  NOT NULL,
    PRIMARY KEY (macro_id, version)
);

-- A run outlasts its macro, so macro_id is no foreign key. It is empty for steps that were never saved.
CREATE TABLE runs (
    id             TEXT PRIMARY KEY,
    macro_id       TEXT    NOT NULL,
    macro_name     TEXT    NOT NULL,
    macro_version  INTEGER NOT NULL,
    total_rows     INTEGER NOT NULL,
    status         TEXT    NOT NULL,
    progress       TEXT    NOT NULL DEFAULT '{}', -- JSON
    question       TEXT    NOT NULL DEFAULT '',   -- JSON
    question_count INTEGER NOT NULL DEFAULT 0,
    answer         TEXT    NOT NULL DEFAULT '',   -- JSON, until the owner takes it
    stop_asked     INTEGER NOT NULL DEFAULT 0,
    error          TEXT    NOT NULL DEFAULT '',   -- JSON
    started_at     BIGINT  NOT NULL,
    ended_at       BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_start ON runs (started_at);
CREATE INDEX runs_by_macro ON runs (macro_id, started_at);
CREATE INDEX runs_live ON runs (started_at) WHERE ended_at = 0;

CREATE TABLE run_rows (
    run_id TEXT    NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    -- A row is written as 'sending' before it acts, and again when it has ended.
    status TEXT    NOT NULL,
    result TEXT    NOT NULL, -- JSON
    PRIMARY KEY (run_id, number)
);
CREATE INDEX run_rows_by_status ON run_rows (run_id, status, number);

CREATE TABLE repairs (
    id          TEXT PRIMARY KEY,
    run_id      TEXT    NOT NULL,
    macro_id    TEXT    NOT NULL,
    macro_name  TEXT    NOT NULL,
    step        INTEGER NOT NULL,
    old_locator TEXT    NOT NULL, -- JSON
    new_locator TEXT    NOT NULL, -- JSON
    solver      TEXT    NOT NULL,
    confidence  REAL    NOT NULL,
    created_at  BIGINT  NOT NULL
);
CREATE INDEX repairs_by_run ON repairs (run_id);
CREATE INDEX repairs_by_time ON repairs (created_at);
