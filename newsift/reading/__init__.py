"""The news as a person reads it: story cards, digests, and what the reader has muted or asked for."""
