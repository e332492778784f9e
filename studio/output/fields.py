"""An output field, as a tool file writes it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class OutputField(BaseModel):
    """One value picked from the reply."""

    model_config = ConfigDict(frozen=True, extra="allow", validate_by_name=True, serialize_by_alias=True)

    name: str = Field(description="The field's name in the result.")
    path: str = Field(description="Where the value is in the reply; empty for the whole reply.")
    source: Literal["body", "headers"] = Field(default="body", alias="from", description="What the path reads.")
    fields: list["OutputField"] | None = Field(
        default=None, description="Members to keep from each item of the list at the path, as one record each."
    )
    transform: str | None = Field(default=None, description="A change to the value, such as `toInt` or `join:, `.")
    default: Any = Field(default=None, description="The value when the path finds nothing.")
    primary: bool = Field(default=False, description="Shown first, as plain text.")
