"""What a feed or an aggregator puts round an item, which is no news and no evidence.

Only forms that cannot be the news are removed: "- Resolved" after a headline, or a dateline, can be.
"""

import re
from itertools import filterfalse

from msgspec.structs import replace

from newsift.outlets import named_source, outlet_of
from newsift.records import Article

_LONGEST_LINE = 200
_SUFFIX = re.compile(r"(.+) [-–—|] (.{2,60})")
_COUNTED = "comments?|repl(?:y|ies)|likes|views|upvotes"
_COUNT_IN_TITLE = re.compile(rf" ?[\[(]\d[\d,.]*k? (?:{_COUNTED})[\])]$", re.IGNORECASE)
_DATE_WORD = (
    r"at|on|[ap]\.?m|(?-i:[A-Z]{1,3}T|UTC)|ago|min(?:ute)?s?|hours?|mon|tue|wed|thu|fri|sat|sun|\w{3,6}day"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|\w{3,4}uary|march|april|june|july|august|\w{4,6}ber"
)
_FORMS = (
    r"forwarded from(?: \S++){1,6}(?<![.!])",
    rf"(?:# ?)?(?:{_COUNTED}|points): ?\d+|(?:\d[\d,.]*k? (?:{_COUNTED})\W*+)+|comments",
    r"(?:article|comments) url: \S+",
    r"(?:submitted by +\S++\W*?)?(?:\[(?:link|comments)\] *+)*",
    r"the post .+ appeared first on .+",
    rf"(?:last )?(?:updated|published|posted|modified)(?:\W++(?:{_DATE_WORD}|\d\w*+)\b)++\W*",
)
_LINE = re.compile("|".join(_FORMS), re.IGNORECASE)
_LINE_BREAK = re.compile(r"\n|(?=</?p>)|(?<=<p>)")
_CUT_SHORT = re.compile(r"… \[\+\d+ chars\]$")
_PREFIX = re.compile(r"^(?:forwarded from [^:\n]{1,60}|breaking(?: news)?): ", re.IGNORECASE)


def unwrapped(article: Article) -> tuple[Article, str]:
    """With its publisher, which is empty if nothing tells."""
    outlet = outlet_of(article)
    title, text, publisher = _unwrapped(article.title, article.text, outlet, named_source(article)[0])
    if (title, text) != (article.title, article.text) and (title.strip() or text.strip()):
        article = replace(article, title=title, text=text)
    return article, publisher or outlet


def _unwrapped(title: str, text: str, outlet: str, source: str) -> tuple[str, str, str]:
    title, publisher = _PREFIX.sub("", _COUNT_IN_TITLE.sub("", title.rstrip())), ""
    if len(title) <= 2 * _LONGEST_LINE and (parts := _SUFFIX.fullmatch(title)):
        headline, suffix = parts.groups()
        if text != title and len(text) <= len(title) + 20 and text.split() == f"{headline} {suffix}".split():
            title, text, publisher = headline, "", suffix.casefold()
        elif _letters(suffix).removeprefix("the") in _names(outlet, source):
            title = headline
    text = _PREFIX.sub("", _CUT_SHORT.sub("", text) if " chars]" in text[-9:] else text)
    lines = _LINE_BREAK.split(text) if "p>" in text else text.split("\n")
    return title, "\n".join(filterfalse(_is_wrapping, lines)), publisher


def _is_wrapping(line: str) -> bool:
    return len(line) <= _LONGEST_LINE and bool((bare := line.strip()) and _LINE.fullmatch(bare))


def _names(outlet: str, source: str) -> set[str]:
    site = outlet.partition(".")[0]
    names = (outlet, site, f"{site}news", source)
    return {_letters(name).removeprefix("the") for name in names} - {"", "news"}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
