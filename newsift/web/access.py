"""Who may ask, and what a browser may do with the answer."""

import base64
import hmac
import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from pydantic import SecretStr

from newsift.disk import replace_file, stamp
from newsift.feeds.http.addresses import is_loopback

_POLICY = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
WITH_PICTURES = {"Content-Security-Policy": f"{_POLICY}; img-src 'self' http: https:"}
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
    "Server": "newsift",
}


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Content-Security-Policy", f"{_POLICY}; img-src 'self'")


def check(request: web.Request, token: SecretStr | None, *, local: bool) -> None:
    """The token may be a bearer token, the password of basic authentication, or `?token=`."""
    if token is None:
        with suppress(ValueError):  # or else a site whose name points at this machine could read the pages
            if local and is_loopback(urlsplit(f"//{request.headers.get('Host', '')}").hostname):
                return
        raise web.HTTPForbidden(
            text="Without a token, newsift answers only as localhost. Set NEWSIFT_WEB__TOKEN.\n"
        )
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    offered = [_bytes(request.query.get("token", ""))]
    if scheme.lower() == "bearer":
        offered.append(_bytes(credentials.strip()))
    elif scheme.lower() == "basic":
        with suppress(ValueError):
            offered.append(base64.b64decode(credentials).partition(b":")[2])
    is_open = request.path in ("/healthz", "/style.css", "/icon.svg")
    if not (is_open or any(hmac.compare_digest(each, _bytes(token.get_secret_value())) for each in offered)):
        raise web.HTTPUnauthorized(
            text="Give the token as the password, with any user name.\n",
            headers={"WWW-Authenticate": 'Basic realm="newsift", charset="UTF-8"'},
        )


def kept_secret(path: Path) -> bytes:
    secret = secrets.token_bytes()
    with suppress(OSError):  # on a full disk the pages must still open
        if not stamp(path):
            replace_file(path, secret, 0o600)
        return path.read_bytes()
    return secret


def form_key(token: SecretStr | None, kept: bytes) -> str:
    """Another site cannot read it from a page. It outlasts a restart, and replicas share a token's."""
    return hmac.digest(_bytes(token.get_secret_value()) if token else kept, b"forms", "sha256").hex()


def is_own_form(request: web.Request, offered_key: str, key: str) -> bool:
    from_here = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    return from_here and hmac.compare_digest(_bytes(offered_key), _bytes(key))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
