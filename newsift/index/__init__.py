"""Recall: which delivered articles are closest to a new one. All of it can be rebuilt from the store."""
