"""What every section of the settings has in common."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A group of settings. The docstring under each field is its entry in the manual.

    A field with `exclude=True` changes no table, so it is not recorded and never causes a stage to be built again.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)
