-- Some folders of format 1 have it already.
CREATE INDEX IF NOT EXISTS verdicts_by_article ON verdicts (article_id);
