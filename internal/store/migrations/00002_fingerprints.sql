-- +goose Up

-- A step's key is made of its target, so a print stays when steps move and goes out of use when the target is edited.
CREATE TABLE fingerprints (
    owner      TEXT   NOT NULL, -- a macro's id, or a name for a macro file
    step_key   TEXT   NOT NULL,
    print      TEXT   NOT NULL, -- JSON
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (owner, step_key)
);

ALTER TABLE repairs ADD COLUMN status TEXT NOT NULL DEFAULT 'unsaved';
ALTER TABLE repairs ADD COLUMN version INTEGER NOT NULL DEFAULT 0; -- of the macro, in which it was saved
ALTER TABLE repairs ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE repairs ADD COLUMN step_key TEXT NOT NULL DEFAULT '';
ALTER TABLE repairs ADD COLUMN detail TEXT NOT NULL DEFAULT '{}'; -- JSON
CREATE INDEX repairs_by_owner ON repairs (owner, status);
