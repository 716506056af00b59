-- +goose Up
-- How long the result's execution took, with its earlier tries. Charts add it up without reading the executions.
ALTER TABLE test_results ADD COLUMN duration_ms BIGINT NOT NULL DEFAULT 0;
CREATE INDEX test_results_by_status ON test_results (run_id, status, flaky, duration_ms);
