"""Links as feeds give them: relative, and hung with tracking parameters."""

import re
from collections.abc import Sequence
from urllib.parse import unquote, urljoin, urlsplit

MAX_LINK_LENGTH = 4000
_SHORTEST_SECRET = 8
# Such as `key=politics` or `key=2025`, which choose a feed and are bound to turn up in its links.
_SECTION_KEY = re.compile(r"key=([a-z]{1,15}|\d{1,8})([-_]([a-z]{1,15}|\d{1,4})){0,3}", re.IGNORECASE)

# Only names that never choose the page. Others, such as `id`, `p` and `ref`, sometimes do.
_TRACKING = re.compile(
    r"(utm_\w+|mtm_\w+|pk_(campaign|kwd|source|medium)|at_(medium|campaign|format|link_\w+|custom\d)"
    r"|ns_(campaign|mchannel|source|linkname|fee)|mc_[ce]id|_hs(enc|mi)|wt[._](mc|mc_id|zmc)|oly_\w+_id"
    r"|(fb|g|d|y|ms|tw|tt)clid|[gw]braid|igshid|mkt_tok|vero_id|_ga|_gl|xtor|ncid|ocid|cmpid|cmp|smid|smtyp"
    r"|ito|icid|guccounter|traffic_source|(ref|src|source|from|partner|emc)(?==rss))(=|$)",
    re.IGNORECASE,
)


def web_link(link: object, base: str = "") -> str:
    """An absolute HTTP(S) address with no tracking parameters and no password, or else empty."""
    if not isinstance(link, str) or not link.strip() or len(link) > MAX_LINK_LENGTH:
        return ""
    try:
        link = link.strip()
        parts = urlsplit(link if link.startswith(("http://", "https://")) else urljoin(base, link))
        if parts.scheme not in ("http", "https") or not parts.hostname:
            return ""
    except ValueError:
        return ""
    return parts._replace(
        netloc=parts.netloc.rpartition("@")[2],
        query="&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair)),
        fragment="" if _TRACKING.match(parts.fragment) else parts.fragment,
    ).geturl()


def without_secrets(link: str, secrets: Sequence[str]) -> str:
    """A private feed often repeats its token in its links. Empty if the link cannot do without it.

    `secrets` are the `name=value` pairs of the feed's address that look like credentials.
    """
    secrets = [unquote(pair) for pair in secrets if not _SECTION_KEY.fullmatch(pair)]
    if not secrets:
        return link
    # A short value may be there by chance, so it counts only under its own name.
    values = [value for pair in secrets if len(value := pair.partition("=")[2]) >= _SHORTEST_SECRET]

    def tells(part: str) -> bool:
        return unquote(part) in secrets or any(value in unquote(part) for value in values)

    parts = urlsplit(link)
    query = "&".join(pair for pair in parts.query.split("&") if not tells(pair))
    link = parts._replace(query=query, fragment="" if tells(parts.fragment) else parts.fragment).geturl()
    return "" if tells(link) else link


def link_key(link: str) -> str:
    """The same for two spellings of one page's `web_link`."""
    parts = urlsplit(link)
    host = parts.netloc.lower().removeprefix("www.")
    return link and f"{host}{parts.path.rstrip('/')}?{sorted(parts.query.split('&'))}#{parts.fragment}"
