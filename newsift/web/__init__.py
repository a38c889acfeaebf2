"""Pages, output feeds, `/metrics` and `/healthz`."""
