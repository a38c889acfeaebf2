"""The templates, which escape everything that they are given."""

import jinja2

from newsift.reading import display
from newsift.web import highlight

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("newsift.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(kind_labels=display.KIND_LABELS, highlight=highlight)
templates.filters.update(display.FILTERS)


def render(template: str, **values: object) -> str:
    return display.showable(templates.get_template(template).render(values))
