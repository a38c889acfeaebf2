"""What all groups of settings share."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    # Values stay out of error messages because some are secrets.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)
