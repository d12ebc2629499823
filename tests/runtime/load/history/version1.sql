CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL DEFAULT 0, process INTEGER NOT NULL,
    process_identity TEXT, dataflow TEXT NOT NULL, started_at TEXT NOT NULL, status TEXT NOT NULL,
    started_by TEXT NOT NULL, duration_ms REAL, cpu_ms REAL, concurrency_limit INTEGER, error TEXT);
CREATE TABLE evaluations (
    run INTEGER NOT NULL REFERENCES runs (id), position INTEGER NOT NULL, query_name TEXT NOT NULL, partition_name TEXT,
    status TEXT NOT NULL, depends_on TEXT NOT NULL, waits TEXT NOT NULL, engine TEXT, slot INTEGER, ready_ms REAL,
    start_ms REAL, end_ms REAL, phases TEXT NOT NULL, rows_written INTEGER NOT NULL, bytes_written INTEGER NOT NULL,
    error TEXT, rows_set_aside INTEGER NOT NULL, PRIMARY KEY (run, position));
CREATE INDEX runs_by_dataflow ON runs (dataflow, id);
CREATE INDEX runs_by_status ON runs (status);
INSERT INTO runs VALUES (7, 3, 1, NULL, 'Sales', '2026-01-31T08:00:00.125Z', 'succeeded', 'command', 12, NULL, NULL, NULL);
INSERT INTO evaluations
VALUES (7, 0, 'Orders', NULL, 'succeeded', '[]', '[["slot","",0,2]]', NULL, NULL, NULL, 2, 10, '[]', 5, 0, NULL, 0);
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
