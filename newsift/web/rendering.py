"""The templates, which escape everything that they are given."""

import re

import jinja2

from newsift.web import display, highlight

# What XML forbids, and the overrides that would turn the text round them backwards.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("newsift.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(kind_labels=display.KIND_LABELS, highlight=highlight)
templates.filters.update(
    (function.__name__, function)
    for function in (
        display.added_sentences, display.ago, display.counted, display.dated, display.enclosures,
        display.headline, display.host, display.link, display.rfc3339, display.segment, display.shortened,
    )
)  # fmt: skip


def render(template: str, **values: object) -> str:
    return showable(templates.get_template(template).render(values))


def showable(text: str) -> str:
    return _UNSHOWABLE.sub("", text)
