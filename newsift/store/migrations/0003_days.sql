-- See calendar.py. Days count from 1970, and `rowid` keeps the order in which they were met.
CREATE TABLE days (calendar TEXT, day INTEGER, UNIQUE (calendar, day));
INSERT INTO days SELECT DISTINCT 'memory', CAST(arrived / 86400 AS INTEGER) FROM revisions ORDER BY 2;
INSERT INTO days SELECT DISTINCT 'verdicts', CAST(stored / 86400 AS INTEGER) FROM verdicts ORDER BY 2;
