-- Format 2. Definitions and records are JSON, so that any SQLite tool can read the labels.

CREATE TABLE studies (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,
    original TEXT NOT NULL,       -- the definition that it was created with
    definition TEXT NOT NULL,
    stamp INTEGER NOT NULL,       -- of the latest change to the definition that the search must hear of
    former TEXT NOT NULL          -- a list of its latest earlier definitions that had other bounds or constraints
);

CREATE TABLE trials (
    study INTEGER NOT NULL,
    id INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    state TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (study, id)
) WITHOUT ROWID;

CREATE TABLE history (
    study INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    time REAL NOT NULL,
    action TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (study, trial, stamp)
) WITHOUT ROWID;

-- The requests that changed something, so that one sent again is answered and not repeated.
CREATE TABLE receipts (
    request TEXT PRIMARY KEY,
    fingerprint BLOB NOT NULL,
    outcome TEXT NOT NULL
) WITHOUT ROWID;

-- The keys of imported rows.
CREATE TABLE row_keys (
    study INTEGER NOT NULL,
    key TEXT NOT NULL,
    trial INTEGER NOT NULL,
    PRIMARY KEY (study, key)
) WITHOUT ROWID;

-- What the search has found. It can be lost and rebuilt.
CREATE TABLE checkpoints (
    study INTEGER PRIMARY KEY,
    findings BLOB NOT NULL
);
