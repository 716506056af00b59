-- +goose Up
-- A column whose name ends in _key holds folded text, for comparing and ordering with no regard to case.
-- An id that may be absent is '' then, and so no foreign key.

CREATE TABLE projects (
    id         TEXT PRIMARY KEY,
    name       TEXT   NOT NULL,
    name_key   TEXT   NOT NULL,
    -- Each write raises it first. That orders the project's records, and makes its writers take turns.
    serial     BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);
CREATE INDEX projects_by_name ON projects (name_key, id);

CREATE TABLE members (
    project_id TEXT NOT NULL REFERENCES projects (id),
    user_id    TEXT NOT NULL,
    role       TEXT NOT NULL,
    PRIMARY KEY (project_id, user_id)
);

CREATE TABLE folders (
    id         TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id),
    parent_id  TEXT NOT NULL,
    name       TEXT NOT NULL
);
CREATE INDEX folders_by_project ON folders (project_id);
CREATE INDEX folders_by_parent ON folders (parent_id);

-- A row repeats what lists need of the test's latest version.
CREATE TABLE tests (
    id         TEXT PRIMARY KEY,
    project_id TEXT    NOT NULL REFERENCES projects (id),
    folder_id  TEXT    NOT NULL,
    version    INTEGER NOT NULL,
    archived   BOOLEAN NOT NULL DEFAULT FALSE,
    title      TEXT    NOT NULL,
    title_key  TEXT    NOT NULL,
    tags       TEXT    NOT NULL, -- JSON
    priority   TEXT    NOT NULL,
    step_count INTEGER NOT NULL,
    automated  BOOLEAN NOT NULL,
    likeness   TEXT    NOT NULL, -- equal for tests that do the same
    updated_at BIGINT  NOT NULL,
    words_key  TEXT    NOT NULL  -- all that a search looks in
);
CREATE INDEX tests_by_title ON tests (project_id, archived, title_key, id);
CREATE INDEX tests_by_folder ON tests (folder_id);
CREATE INDEX tests_by_likeness ON tests (project_id, likeness);

CREATE TABLE test_tags (
    test_id    TEXT NOT NULL REFERENCES tests (id),
    tag_key    TEXT NOT NULL,
    project_id TEXT NOT NULL,
    tag        TEXT NOT NULL,
    PRIMARY KEY (test_id, tag_key)
);
CREATE INDEX test_tags_by_project ON test_tags (project_id, tag_key);

-- A deleted action keeps its row, since runs and earlier versions of tests name it.
CREATE TABLE actions (
    id         TEXT PRIMARY KEY,
    project_id TEXT    NOT NULL REFERENCES projects (id),
    name       TEXT    NOT NULL,
    name_key   TEXT    NOT NULL,
    version    INTEGER NOT NULL,
    deleted    BOOLEAN NOT NULL DEFAULT FALSE,
    updated_at BIGINT  NOT NULL
);
CREATE UNIQUE INDEX actions_by_name ON actions (project_id, name_key) WHERE NOT deleted;

-- An owner is a test or an action.
CREATE TABLE versions (
    owner_id   TEXT    NOT NULL,
    version    INTEGER NOT NULL,
    change     TEXT    NOT NULL,
    author     TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    body       TEXT    NOT NULL, -- JSON
    PRIMARY KEY (owner_id, version)
);

-- What each owner's latest version attaches or calls.
CREATE TABLE action_uses (
    owner_id  TEXT NOT NULL,
    action_id TEXT NOT NULL REFERENCES actions (id),
    PRIMARY KEY (owner_id, action_id)
);
CREATE INDEX action_uses_by_action ON action_uses (action_id);

CREATE TABLE environments (
    id         TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id),
    name       TEXT NOT NULL,
    name_key   TEXT NOT NULL,
    base_url   TEXT NOT NULL,
    origins    TEXT NOT NULL, -- JSON
    UNIQUE (project_id, name_key)
);

CREATE TABLE variables (
    environment_id TEXT    NOT NULL REFERENCES environments (id),
    name           TEXT    NOT NULL,
    secret         BOOLEAN NOT NULL,
    value          TEXT    NOT NULL, -- sealed by the vault, if it is secret
    PRIMARY KEY (environment_id, name)
);

CREATE TABLE test_runs (
    id             TEXT PRIMARY KEY,
    project_id     TEXT   NOT NULL REFERENCES projects (id),
    serial         BIGINT NOT NULL,
    environment_id TEXT   NOT NULL REFERENCES environments (id),
    name           TEXT   NOT NULL,
    status         TEXT   NOT NULL,
    author         TEXT   NOT NULL,
    created_at     BIGINT NOT NULL,
    ended_at       BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX test_runs_by_project ON test_runs (project_id, serial);

CREATE TABLE test_run_actions (
    run_id    TEXT    NOT NULL REFERENCES test_runs (id),
    action_id TEXT    NOT NULL REFERENCES actions (id),
    version   INTEGER NOT NULL,
    PRIMARY KEY (run_id, action_id)
);

CREATE TABLE test_results (
    run_id       TEXT    NOT NULL REFERENCES test_runs (id),
    test_id      TEXT    NOT NULL REFERENCES tests (id),
    number       INTEGER NOT NULL,
    version      INTEGER NOT NULL,
    title        TEXT    NOT NULL,
    automated    BOOLEAN NOT NULL,
    status       TEXT    NOT NULL,
    flaky        BOOLEAN NOT NULL DEFAULT FALSE,
    execution_id TEXT    NOT NULL DEFAULT '',
    note         TEXT    NOT NULL DEFAULT '',
    author       TEXT    NOT NULL DEFAULT '',
    serial       BIGINT  NOT NULL DEFAULT 0,
    recorded_at  BIGINT  NOT NULL DEFAULT 0,
    PRIMARY KEY (run_id, test_id),
    UNIQUE (run_id, number)
);
CREATE INDEX test_results_by_test ON test_results (test_id, serial);

-- One with no run is a trial: it is in no history, and is soon forgotten.
CREATE TABLE executions (
    id             TEXT PRIMARY KEY,
    project_id     TEXT    NOT NULL REFERENCES projects (id),
    serial         BIGINT  NOT NULL,
    test_id        TEXT    NOT NULL REFERENCES tests (id),
    version        INTEGER NOT NULL,
    environment_id TEXT    NOT NULL REFERENCES environments (id),
    run_id         TEXT    NOT NULL,
    status         TEXT    NOT NULL,
    flaky          BOOLEAN NOT NULL,
    created_at     BIGINT  NOT NULL,
    body           TEXT    NOT NULL -- JSON
);
CREATE INDEX executions_in_runs ON executions (test_id, serial) WHERE run_id <> '';
CREATE INDEX executions_on_trial ON executions (project_id, created_at) WHERE run_id = '';

CREATE TABLE test_repairs (
    id         TEXT PRIMARY KEY,
    project_id TEXT   NOT NULL REFERENCES projects (id),
    owner_id   TEXT   NOT NULL,
    digest     TEXT   NOT NULL, -- equal for the same proposal
    status     TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    body       TEXT   NOT NULL  -- JSON
);
CREATE INDEX test_repairs_by_owner ON test_repairs (owner_id, status);
CREATE INDEX test_repairs_by_project ON test_repairs (project_id, created_at, id);
