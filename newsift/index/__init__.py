"""The memory: FAISS, and the SQLite store behind it."""
