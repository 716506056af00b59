-- +goose Up
-- A runner names itself, and keeps its row by calling in.
CREATE TABLE runners (
    id      TEXT PRIMARY KEY,
    user_id TEXT   NOT NULL,
    seen_at BIGINT NOT NULL,
    body    TEXT   NOT NULL -- JSON
);

-- A lane is the tests of a run that one call has queued. It goes with the last of them.
CREATE TABLE lanes (
    id         TEXT PRIMARY KEY,
    project_id TEXT    NOT NULL REFERENCES projects (id),
    run_id     TEXT    NOT NULL REFERENCES test_runs (id),
    labels     TEXT    NOT NULL, -- JSON
    closes_run BOOLEAN NOT NULL,
    served_at  BIGINT  NOT NULL DEFAULT 0
);

-- A task is work for a runner: a test of a run, a validation, a proof or a live session.
CREATE TABLE tasks (
    id          TEXT PRIMARY KEY,
    kind        TEXT    NOT NULL,
    state       TEXT    NOT NULL,
    project_id  TEXT    NOT NULL,
    lane_id     TEXT    NOT NULL,
    run_id      TEXT    NOT NULL,
    test_id     TEXT    NOT NULL,
    number      INTEGER NOT NULL,
    prior       TEXT    NOT NULL, -- the test's result as it was queued
    is_urgent   BOOLEAN NOT NULL,
    author      TEXT    NOT NULL,
    digest      TEXT    NOT NULL, -- equal for the same proof
    terms       TEXT    NOT NULL, -- JSON
    runner_id   TEXT    NOT NULL DEFAULT '',
    ticket      TEXT    NOT NULL DEFAULT '',
    attempt     INTEGER NOT NULL DEFAULT 0,
    losses      INTEGER NOT NULL DEFAULT 0,
    reason      TEXT    NOT NULL DEFAULT '',
    created_at  BIGINT  NOT NULL,
    taken_at    BIGINT  NOT NULL DEFAULT 0,
    used_at     BIGINT  NOT NULL DEFAULT 0,
    lease_until BIGINT  NOT NULL DEFAULT 0,
    payload     TEXT    NOT NULL DEFAULT 'null' -- JSON: a validation's markup, and later any answer
);
CREATE UNIQUE INDEX tasks_once ON tasks (run_id, test_id) WHERE run_id <> '';
CREATE INDEX tasks_by_lane ON tasks (lane_id, state, number);
CREATE INDEX tasks_by_state ON tasks (state, is_urgent);
CREATE INDEX tasks_by_runner ON tasks (runner_id);

-- Command 0 is the opening of its session.
CREATE TABLE session_commands (
    id         TEXT PRIMARY KEY,
    session_id TEXT    NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    is_pending BOOLEAN NOT NULL,
    body       TEXT    NOT NULL, -- JSON: the command, and in its place the answer
    UNIQUE (session_id, number)
);

CREATE TABLE schedules (
    id         TEXT PRIMARY KEY,
    project_id TEXT   NOT NULL REFERENCES projects (id),
    next_at    BIGINT NOT NULL, -- 0 while it is paused
    body       TEXT   NOT NULL  -- JSON
);
CREATE INDEX schedules_by_project ON schedules (project_id);
CREATE INDEX schedules_by_time ON schedules (next_at);
