"""SQLite, which holds the truth: the memory, the verdicts, and the queries that pages make of them."""
