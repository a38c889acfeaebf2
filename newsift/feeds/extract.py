"""An article's text from its page, and never the notice that stands in its way."""

import re

from newsift.errors import InputError
from newsift.feeds.markup import decode, one_line
from newsift.fields import MAX_TEXT_BYTES

# Notices address the reader. An article about cookies or paywalls does not.
_NOTICE_WORDING = (
    r"\b(we|our partners|this (web)?site)( and our \w+( \w+)?)? (also )?(uses?|stores?|process|ask)\b"
    r"[^.]{0,80}\b(cookies|personal data|your (data|device|consent))",
    r"we value your privacy|(accept|reject) all( cookies)?\W*$|withdraw your consent",
    r"\bby (clicking|continuing|selecting)\b[^.]{0,120}\byou (agree|consent|accept)",
    r"\b(manage|change|update) your (cookie|privacy|consent|choices|preferences)",
    r"(^|[.!?,] |please )(subscribe|register|sign (in|up)|log ?in|create an? (free )?account)\b[^.]{0,60}"
    r"\b(to (continue|keep|read|unlock|access|view)|for (full|unlimited) (digital )?access)\b",
    r"\bto (continue|keep) reading\b|already (an? \w+|have an account)\?|\bcancel any ?time",
    r"\bthis (article|story|content|post) is (only |reserved |available |exclusive(ly)? )*(for|to) "
    r"[^.]{0,20}(subscribers|members)",
    r"\byou(['’]ve| have) (reached|used|read) [^.]{0,40}(limit|articles)",
    r"(enable|turn on) (javascript|js|cookies)\b|(disable|turn off) (your|any) ad.?block",
    r"verify (that )?you are (a )?human|checking your browser|not available in your (country|region)",
    r"wir (verwenden|nutzen) cookies|nous utilisons des cookies|utilizamos cookies|utilizziamo (i )?cookie",
    r"réservée? aux abonnés|我们使用\s?cookie|(订阅|登录|付费)后(继续)?阅读",
)
_NOTICE = re.compile("|".join(_NOTICE_WORDING), re.IGNORECASE)
_LONGEST_NOTICE = 1200
_TERMS = re.compile(r"(?=([\u3040-\u9fff\uac00-\ud7af]{2}))|\b(\w{4,5})")
_COMMON_WORDS = """about after also been befor could every first from have here into just more most only other
over read said says some than that their them there these they this time were what when which while will
with would year years your"""
_COMMON = frozenset(_COMMON_WORDS.split())
_LEAST_OVERLAP = 0.3


def full_text_of(body: bytes, content_type: str, title: str, teaser: str) -> str:
    import trafilatura  # slow to import, and seldom wanted

    lines = (trafilatura.extract(decode(body, content_type), include_comments=False) or "").split("\n")
    return article_text("\n\n".join(filter(None, map(one_line, lines))), title, teaser)


def article_text(page: str, title: str, teaser: str) -> str:
    """What is left of a page's text without its notices. Raises if that is not this article."""
    paragraphs = [each for each in page.split("\n\n") if each != title]
    kept = [each for each in paragraphs if len(each) > _LONGEST_NOTICE or not _NOTICE.search(each)]
    text = "\n\n".join(kept)
    if len(text.encode()) + len(title.encode()) > MAX_TEXT_BYTES:
        raise InputError("the page holds over 1 MB of text")
    # Wording differs from site to site and language to language, but no notice is about the headline.
    found = _terms(text)
    expected = [terms for terms in (_terms(title), _terms(teaser)) if terms]
    related = not expected or any(len(terms & found) >= _LEAST_OVERLAP * len(terms) for terms in expected)
    if len(kept) < len(paragraphs) and (not related or len(text) < max(1.5 * len(teaser), 200)):
        raise InputError("the page shows a consent or paywall notice")
    if len(text) <= len(teaser):
        raise InputError("the page has no more text than the feed")
    if not related:
        raise InputError("the page's text is not about the headline")
    return text


def _terms(text: str) -> set[str]:
    return {pair or start for pair, start in _TERMS.findall(text.lower())} - _COMMON
