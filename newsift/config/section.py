"""What all groups of settings share."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    # Values stay out of error messages because some are secrets.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_url(cls, written: object) -> object:
        return {"url": written} if isinstance(written, str) and "url" in cls.model_fields else written


def listed(value: object) -> Sequence[object]:
    """A single value may stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]
