"""Fetching: safely, politely and within limits."""
