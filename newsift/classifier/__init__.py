"""Judging one article against its sources."""
