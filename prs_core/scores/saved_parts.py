"""What the parts of a saved network or trees have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Number = Annotated[float, Field(ge=-1e6, le=1e6)]
"""Far beyond any fitted value, yet too small for a score to overflow."""


class Part(BaseModel):
    """Unchangeable, and with no key that this release does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
