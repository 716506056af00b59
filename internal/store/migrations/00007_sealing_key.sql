-- +goose Up

-- The key that seals secret variables, for servers that share PostgreSQL but no home. With SQLite it is in the home's vault.
CREATE TABLE sealing_key (
    id      INTEGER PRIMARY KEY, -- always 1
    wrapped TEXT NOT NULL        -- encrypted with ROTE_KEY
);
