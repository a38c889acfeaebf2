"""Links as feeds give them: relative, and hung with tracking parameters."""

import re
from urllib.parse import urljoin, urlsplit

MAX_LINK_LENGTH = 4000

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


def link_key(link: str) -> str:
    """The same for two spellings of one page's `web_link`."""
    parts = urlsplit(link)
    host = parts.netloc.lower().removeprefix("www.")
    return link and f"{host}{parts.path.rstrip('/')}?{sorted(parts.query.split('&'))}#{parts.fragment}"
