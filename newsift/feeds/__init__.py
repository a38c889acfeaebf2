"""Fetching and reading feeds and files."""
