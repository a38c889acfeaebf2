"""Pages, output feeds, `/metrics` and `/healthz`."""

from newsift.web.background import serve, serve_metrics

__all__ = ["serve", "serve_metrics"]
