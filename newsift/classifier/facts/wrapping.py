"""What outlets put round a sentence: a dateline, a wire slug, a label, a ticker, their own name.

Only known forms are removed, because "[Resolved]" or "CANCELLED -" before a headline is the news.
"""

import re

_PLACE = r"[A-Z][A-Z .'’]{2,30}(?:, [\w .]{2,20}){0,2}"
_AGENCY = r"\([\w .]{2,30}\)"
_DATELINE = rf"(?:{_PLACE}|[\w .,]{{0,50}}{_AGENCY}) ?(?:[—–]|--?) (?=.*[a-z].*[.\"”]$)"
_CHINESE_DATELINE = r"【?\w{1,20}(?:日电|[报网社日]讯)】?\s?(?:[（(][^）)]{2,20}[）)])?"
_SLUG = r"(?:UPDATE|WRAPUP|RPT|REFILE) ?\d*-"
_LABELS = "(?i:breaking|breaking news|just in|exclusive|watch|video|live|alert|urgent|快讯|突发|独家|视频)"
_GENRES = "(?i:reports?|what we know(?: so far)?|what to know|explained|key facts|live(?: updates)?)"
_OUTLETS = (
    r"News|Times|Post|Herald|Journal|Tribune|Daily|Wire|Gazette|Courier|Reuters|AP|AFP|BBC|CNN"
    r"|[\w.]+\.(?:com|org|net|uk)"
)

_BEFORE = re.compile(rf"^(?:{_DATELINE}|{_CHINESE_DATELINE}|{_SLUG}|{_LABELS} ?[:：|]|[\[【]{_LABELS}[\]】])")
_AFTER = re.compile(rf" [-–—|] (?:[A-Z][\w']+ ){{0,4}}(?:{_OUTLETS})$")
_TICKER = re.compile(r"<[A-Z.]{1,9}>|\[[A-Z]{1,6}\.[A-Z]{1,2}\]|\((?:NYSE|NASDAQ|Nasdaq): ?[A-Z.]{1,6}\)")
_TAGS = re.compile(rf"(?: (?:https?://\S+|#[A-Za-z]\w+|[\[(](?:{_LABELS}|(?i:photos?))[\])])|: {_GENRES})+$")


def unwrap(sentence: str) -> str:
    core = _AFTER.sub("", _TAGS.sub("", _BEFORE.sub("", sentence, count=1)))
    return _TICKER.sub(" ", core).strip() or sentence
