"""Changed facts: sentences read word by word against their sources."""
