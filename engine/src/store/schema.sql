-- Format 2. Columns named `data` hold JSON.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    experiment TEXT NOT NULL,
    started INTEGER NOT NULL,
    origin TEXT NOT NULL,
    report TEXT NOT NULL
);

-- What the designer did to a run, and before which batch.
CREATE TABLE actions (run INTEGER NOT NULL, batch INTEGER NOT NULL, data TEXT NOT NULL);

-- The trials of a run that has not finished.
CREATE TABLE journal (run INTEGER NOT NULL, data TEXT NOT NULL);

CREATE TABLE bases (id INTEGER PRIMARY KEY, data TEXT NOT NULL UNIQUE);

-- The means are 64-bit little-endian floats. `run` is the last run that stored it, if any did.
CREATE TABLE candidates (
    experiment TEXT NOT NULL,
    id TEXT NOT NULL,
    basis INTEGER NOT NULL REFERENCES bases,
    data TEXT NOT NULL,
    means BLOB NOT NULL,
    plain_means BLOB NOT NULL,
    run INTEGER,
    UNIQUE (id, experiment)
);

-- `list` is a run's number, or -1 for the best under a changed objective.
CREATE TABLE lists (experiment TEXT NOT NULL, list INTEGER NOT NULL, data TEXT NOT NULL, UNIQUE (experiment, list));

-- The level that is open in the editor, saved or not, and the last play with behaviours in it.
CREATE TABLE drafts (name TEXT NOT NULL UNIQUE, data TEXT NOT NULL);
