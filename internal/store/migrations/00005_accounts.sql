-- +goose Up
-- A column named hash holds the SHA-256 of a random token. The token itself is kept nowhere.

CREATE TABLE users (
    id            TEXT PRIMARY KEY,
    email         TEXT    NOT NULL,
    email_key     TEXT    NOT NULL UNIQUE,
    password_hash TEXT    NOT NULL,
    is_admin      BOOLEAN NOT NULL,
    disabled      BOOLEAN NOT NULL,
    created_at    BIGINT  NOT NULL
);

CREATE TABLE api_keys (
    id         TEXT PRIMARY KEY,
    hash       TEXT   NOT NULL UNIQUE,
    user_id    TEXT   NOT NULL REFERENCES users (id),
    name       TEXT   NOT NULL,
    hint       TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL
);
CREATE INDEX api_keys_by_user ON api_keys (user_id);

-- All that expires: sessions, one-time links, and the codes and tokens of OAuth.
CREATE TABLE tokens (
    hash       TEXT PRIMARY KEY,
    kind       TEXT    NOT NULL,
    user_id    TEXT    NOT NULL,
    grant_id   TEXT    NOT NULL,
    spent      BOOLEAN NOT NULL,
    expires_at BIGINT  NOT NULL
);
CREATE INDEX tokens_by_user ON tokens (user_id);
CREATE INDEX tokens_by_grant ON tokens (grant_id);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);

CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    name          TEXT   NOT NULL,
    secret_hash   TEXT   NOT NULL,
    redirect_uris TEXT   NOT NULL, -- JSON
    address       TEXT   NOT NULL, -- where it registered from, until a user approves it
    created_at    BIGINT NOT NULL,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX oauth_clients_by_address ON oauth_clients (address, created_at);
CREATE INDEX oauth_clients_by_expiry ON oauth_clients (expires_at);

CREATE TABLE oauth_grants (
    id           TEXT PRIMARY KEY,
    user_id      TEXT   NOT NULL REFERENCES users (id),
    client_id    TEXT   NOT NULL REFERENCES oauth_clients (id) ON DELETE CASCADE,
    resource     TEXT   NOT NULL,
    redirect_uri TEXT   NOT NULL,
    challenge    TEXT   NOT NULL,
    created_at   BIGINT NOT NULL,
    used_at      BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL
);
CREATE INDEX oauth_grants_by_user ON oauth_grants (user_id);
CREATE INDEX oauth_grants_by_client ON oauth_grants (client_id);
CREATE INDEX oauth_grants_by_expiry ON oauth_grants (expires_at);

-- What a rate limit has counted in its present window.
CREATE TABLE tallies (
    name       TEXT PRIMARY KEY,
    hits       INTEGER NOT NULL,
    expires_at BIGINT  NOT NULL
);
CREATE INDEX tallies_by_expiry ON tallies (expires_at);

CREATE TABLE audit_log (
    id         TEXT PRIMARY KEY, -- ordered by time
    created_at BIGINT NOT NULL,
    user_id    TEXT   NOT NULL,
    via        TEXT   NOT NULL,
    project_id TEXT   NOT NULL,
    action     TEXT   NOT NULL,
    subject_id TEXT   NOT NULL,
    detail     TEXT   NOT NULL
);
CREATE INDEX audit_log_by_project ON audit_log (project_id, id);
