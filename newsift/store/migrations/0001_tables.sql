CREATE TABLE revisions (
    channel TEXT, article_id TEXT, digest TEXT, number INTEGER, story TEXT, arrived REAL,
    PRIMARY KEY (channel, article_id)
) WITHOUT ROWID;
CREATE INDEX revisions_by_age ON revisions (channel, arrived);

CREATE TABLE fingerprints (
    channel TEXT, digest TEXT, verdict_id TEXT, article_id TEXT, story TEXT, arrived REAL, superseded REAL,
    PRIMARY KEY (channel, digest)
) WITHOUT ROWID;
CREATE INDEX fingerprints_by_age ON fingerprints (channel, arrived);

CREATE TABLE delivered (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT, verdict_id TEXT UNIQUE, article_id TEXT, story TEXT, arrived REAL, article BLOB
);
CREATE INDEX delivered_by_age ON delivered (channel, arrived);
CREATE INDEX delivered_by_article ON delivered (channel, article_id);

-- A cache: rows of another recipe, or missing rows, are made again from the text.
CREATE TABLE outlines (seq INTEGER PRIMARY KEY, recipe INTEGER, outline BLOB);

CREATE TABLE verdicts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE, channel TEXT, article_id TEXT, feed TEXT, kind TEXT, deliver INTEGER, story TEXT,
    arrived REAL, stored REAL, verdict BLOB
);
-- Every index ends in `seq` without being told to.
CREATE INDEX verdicts_by_channel ON verdicts (channel, deliver);
CREATE INDEX verdicts_by_story ON verdicts (story, kind);

-- Where each feed, output and partition has got to.
CREATE TABLE positions (name TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID;
