-- Stories that have become part of another, for as long as a revision or fingerprint may name them.
CREATE TABLE joins (
    channel TEXT, story TEXT, joined_to TEXT, arrived REAL,
    PRIMARY KEY (channel, story)
) WITHOUT ROWID;
CREATE INDEX joins_by_age ON joins (channel, arrived);
CREATE INDEX delivered_by_story ON delivered (story);
