"""Pages, output feeds, `/metrics` and `/healthz`."""

from newsift.web.background import serve

__all__ = ["serve"]
