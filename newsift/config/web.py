"""Web settings."""

from newsift.config.section import Section


class WebSettings(Section):
    pass
