"""Published and derived tables. Each folder's SOURCES.md says where its figures come from."""

from __future__ import annotations

import csv
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def path(name: str) -> Path:
    """The file of a table named like "gail/rates"."""
    return Path(__file__).parent / f"{name}.csv"


@cache
def table(name: str) -> pd.DataFrame:
    """A table named like "gail/rates". It is shared by all callers: do not change it."""
    import pandas as pd

    return pd.read_csv(
        path(name), keep_default_na=False, na_values=[""], float_precision="round_trip"
    )


def rows(name: str) -> list[dict[str, str]]:
    """A table's rows as text, for callers that should not have to import pandas."""
    with path(name).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))
