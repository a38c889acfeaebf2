"""The templates, which escape everything that they are given."""

from newsift.stream.presentation import display
from newsift.web import highlight

templates = display.templates_of("newsift.web")
templates.globals.update(kind_labels=display.KIND_LABELS, highlight=highlight)


def render(template: str, **values: object) -> str:
    return display.showable(templates.get_template(template).render(values))
