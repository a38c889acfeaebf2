"""Keeps other people's text from steering the terminal."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """One line, with no escape sequence or direction override."""
    return _CONTROLS.sub("", " ".join(text.split()))
