"""Where the server listens, and which addresses count as this machine."""

import ipaddress
from typing import NamedTuple
from urllib.parse import urlsplit

from newsift.errors import ConfigError


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, listen: str) -> "Address":
        """From `HOST:PORT`. A port alone means loopback, and port 0 any free one."""
        try:
            parts = urlsplit(f"//:{listen}" if listen.isdecimal() else f"//{listen}")
            if parts.port is not None and not parts.path:
                return cls(parts.hostname or "127.0.0.1", parts.port)
        except ValueError:
            pass
        raise ConfigError(f"cannot listen on {listen!r}: write HOST:PORT, such as 127.0.0.1:8377")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    """Decided without DNS, which a hostile page can point at this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
