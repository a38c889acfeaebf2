"""One HTTP request, with no redirect followed, bounded in size and time."""

import asyncio
import errno
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from http.cookies import SimpleCookie
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import AbstractResolver
from pydantic import SecretStr
from yarl import URL

from newsift.errors import InputError
from newsift.feeds.http.addresses import is_loopback, is_public, parse_address
from newsift.limits import MAX_DOCUMENT_BYTES, TOO_LARGE

_REFUSED = "not a public address"


class FetchError(InputError):
    """Its message never holds a path or a query, where secrets live."""


class HttpRequest(NamedTuple):
    url: URL
    headers: Mapping[str, str]
    may_be_private: bool
    proxy: SecretStr | None
    connect_seconds: float
    seconds: float


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes = b""
    cookies: SimpleCookie | None = None
    url: URL = URL()
    moved_to: URL | None = None
    """Where the permanent redirects at the start of a chain led. The `Client` sets this, and `url`."""


class Transport:
    def __init__(self, resolver: AbstractResolver | None = None) -> None:
        self._resolver = resolver or aiohttp.ThreadedResolver()
        # Two pools, so that a connection opened for a trusted address is never reused for another.
        self._trusting, self._guarded = self._session(None), self._session(_public_socket)

    async def aclose(self) -> None:
        await self._trusting.close()
        await self._guarded.close()

    async def send(self, request: HttpRequest) -> Response:
        host = request.url.host_port_subcomponent
        try:
            async with asyncio.timeout(request.seconds):
                return await self._send(request)
        except FetchError:
            raise
        except aiohttp.ConnectionTimeoutError as error:
            raise FetchError(f"no connection to {host} within {request.connect_seconds:g} s") from error
        except TimeoutError as error:
            raise FetchError(f"timed out waiting for {host}") from error
        except aiohttp.ClientProxyConnectionError as error:
            raise FetchError(f"cannot connect to the proxy: {_cause(error.os_error)}") from error
        except aiohttp.ClientSSLError as error:
            cause = getattr(error.__cause__, "verify_message", None) or "the handshake failed"
            raise FetchError(f"no secure connection to {host}: {cause}") from error
        except aiohttp.ClientConnectorError as error:
            if _REFUSED in str(error.os_error):
                raise _refusal(request.url) from error
            raise FetchError(f"cannot connect to {host}: {_cause(error.os_error)}") from error
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise FetchError(f"no usable answer from {host} ({type(error).__name__})") from error

    async def _send(self, request: HttpRequest) -> Response:
        proxy = request.proxy.get_secret_value() if request.proxy else _proxy_from_environment(request.url)
        if proxy and not request.may_be_private:
            await self._check_by_name(request.url)
        session = self._trusting if proxy or request.may_be_private else self._guarded
        get = partial(session.get, request.url, headers=request.headers, proxy=proxy, allow_redirects=False)
        async with get(timeout=aiohttp.ClientTimeout(sock_connect=request.connect_seconds)) as answer:
            body = await _bounded_body(answer) if 200 <= answer.status < 300 else b""
            return Response(answer.status, answer.headers, body, answer.cookies)

    async def _check_by_name(self, url: URL) -> None:
        """The proxy makes the connection, so all that can be checked is what the name means here."""
        host = url.raw_host or ""
        addresses = [host] if parse_address(host) else []
        if not addresses:
            with suppress(OSError):  # behind some proxies, only the proxy can look names up
                found = await self._resolver.resolve(host, url.port or 0, socket.AF_UNSPEC)
                addresses = [each["host"] for each in found]
        if not all(map(is_public, addresses)):
            raise _refusal(url)

    def _session(self, socket_factory: aiohttp.SocketFactoryType | None) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=0, resolver=self._resolver, socket_factory=socket_factory, keepalive_timeout=2
        )
        no_cookies = aiohttp.DummyCookieJar()
        return aiohttp.ClientSession(connector=connector, cookie_jar=no_cookies, max_field_size=65_536)


async def _bounded_body(answer: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    while max(answer.content_length or 0, len(body)) <= MAX_DOCUMENT_BYTES:
        if not (chunk := await answer.content.read(1 << 16)):
            return bytes(body)
        body += chunk
    raise FetchError(f"the answer is {TOO_LARGE}")


def _public_socket(found: Any) -> socket.socket:
    """Sees the very address about to be connected to, so a name cannot change its answer after a check."""
    family, kind, protocol, _, address = found
    if not is_public(address[0]):
        raise PermissionError(errno.EACCES, _REFUSED)
    return socket.socket(family, kind, protocol)


def _refusal(url: URL) -> FetchError:
    advice = f'to allow it, add "{url.host}" to the setting crawl.allow_private'
    return FetchError(f"refused to connect to {url.host}, a private address that came from outside; {advice}")


def _cause(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return "its name was not found"
    return os.strerror(error.errno).lower() if error.errno else "it cannot be reached"


def _proxy_from_environment(url: URL) -> str | None:
    return None if is_loopback(url.host) or proxy_bypass(url.host or "") else getproxies().get(url.scheme)
