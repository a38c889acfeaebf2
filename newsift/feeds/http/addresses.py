"""Which addresses may be connected to."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from yarl import URL

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_LOCAL = (".localhost", ".local", ".lan", ".internal", ".home.arpa")


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_public(host: str) -> bool:
    """An IPv6 address that carries an IPv4 one is as public as that one."""
    address = parse_address(host)
    if isinstance(address, IPv6Address):
        carried = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            carried = IPv4Address(int(address) & 0xFFFF_FFFF)
        if carried is None:
            return address in _GLOBAL_UNICAST and address.is_global and address.teredo is None
        address = carried
    if address is None:
        return False
    # Older Pythons count most of the IETF's 192.0.0.0/24 as global.
    return address.is_global and not address.is_multicast and not address.packed.startswith(b"\xc0\0\0")


def refused_host(address: str, allowed: Collection[str]) -> str | None:
    """The host of an imported address, if it looks private. For a warning: nothing is looked up."""
    with suppress(ValueError):  # its first poll will report it
        host = (url := URL(address)).host or ""
        local = not is_public(host) if parse_address(host) else "." not in host or host.endswith(_LOCAL)
        if local and not may_be_private(url, None, allowed):
            return host
    return None


def is_loopback(host: str | None) -> bool:
    """Decided without DNS, which a hostile page can point at this machine."""
    address = parse_address(host or "")
    return address.is_loopback if address else (host or "").lower() == "localhost"


def same_service(origin: URL, url: URL) -> bool:
    """The same host and port, or the usual step from HTTP up to HTTPS."""
    if (origin.scheme, origin.port, url.scheme, url.port) == ("http", 80, "https", 443):
        return origin.host == url.host
    return (origin.scheme, origin.host, origin.port) == (url.scheme, url.host, url.port)


def may_be_private(url: URL, typed: URL | None, allowed: Collection[str]) -> bool:
    """Only the service that the user typed, and the hosts that they allowed by name."""
    names = {url.host, url.host_subcomponent, f"{url.host_subcomponent}:{url.port}"}
    return (typed is not None and same_service(typed, url)) or not names.isdisjoint(allowed)
