"""Webhooks, notifications and scheduled digests: one queue for each receiver, in order and at least once."""
