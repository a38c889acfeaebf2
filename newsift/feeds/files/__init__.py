"""Reads the files that people have: JSON Lines, JSON, CSV and saved feeds, gzipped or not."""

from newsift.feeds.files.reader import read_articles, read_records
from newsift.feeds.files.source import OnError, Record

__all__ = ["OnError", "Record", "read_articles", "read_records"]
