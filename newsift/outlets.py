"""Who published an article: the source that an aggregator names, or else the link's site."""

import ipaddress
from functools import cache, lru_cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from newsift.records import Article

_LONGEST_NAME = 80
_REDIRECTOR = "https://news.google.com/"  # it links every publisher's items to itself
_suffixes = cache(PublicSuffixList)


def outlet_of(article: Article) -> str:
    """The same for two articles of one publisher, whichever feeds brought them. Empty if nothing tells."""
    name, url = named_source(article)
    link = "" if (article.url or "").startswith(_REDIRECTOR) else site_of(article.url)
    feed = article.feed or ""  # never its whole address, which may hold a key
    return site_of(url) or name.casefold() or link or (site_of(feed) if "/" in feed else feed[:_LONGEST_NAME])


def named_source(article: Article) -> tuple[str, str]:
    """The name and the address in `extra["source"]`, which is either of them or an object with both."""
    given = article.extra.get("source")
    parts = map(given.get, ("title", "name", "url", "href")) if isinstance(given, dict) else [given]
    texts = [part.strip() for part in parts if isinstance(part, str) and part.strip()]
    name = next((text for text in texts if "://" not in text), "")
    url = next((text for text in texts if "://" in text), "")
    return " ".join(name[:_LONGEST_NAME].split()), url


def site_of(url: str | None) -> str:
    """`news.example.co.uk` is on the site `example.co.uk`. Empty for what is no address."""
    try:
        parts = urlsplit(url.strip() if url else "")
        return site_of_host(parts.hostname or "", parts.port)
    except ValueError:
        return ""


@lru_cache(10_000)
def site_of_host(host: str, port: int | None, *, blog_hosts: bool = True) -> str:
    """With `blog_hosts`, each user's subdomain on one is a site of its own."""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        if site := _suffixes(only_icann=not blog_hosts).privatesuffix(host):
            return str(site)
    # One machine without a domain may serve several sites.
    return f"{host}:{port}" if host and port else host
