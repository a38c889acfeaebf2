"""Topic relevance."""
