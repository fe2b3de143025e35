"""The risks and scores that a user brings in her cohort table, as numbers."""

from collections.abc import Sequence

import numpy as np

from prs_core.arrays import Floats
from prs_core.errors import TableError
from prs_core.fields import Number
from prs_core.tables import Sheet, Table, type_columns
from prs_core.validation.layout import find_heading

MOST_COMPARED = 30
_SELDOM_BELOW, _SELDOM_ABOVE = 0.001, 0.25
"""5-year risks so unusual that they more likely come from mixing percentages and proportions."""


def numbers(sheet: Sheet, heading: str, *, proportion: bool = False) -> Table:
    """One column typed as numbers, under its own heading."""
    declared = Number(heading, "The value", proportion=proportion, high=999 if proportion else 1e99)
    return type_columns(sheet, [declared], headings={heading: heading})


def own_columns(sheet: Sheet, names: Sequence[str], *, risks: bool) -> dict[str, Floats]:
    """Her own risks or scores by heading. A cell that cannot be one is a `TableError`."""
    if len(names) > MOST_COMPARED:
        raise TableError(f"At most {MOST_COMPARED} columns of risks or of scores are compared.")
    columns = {}
    for heading in (find_heading(sheet, name) for name in names):
        values = np.asarray(numbers(sheet, heading, proportion=risks).checked().columns[heading])
        if np.isnan(values).all():
            raise TableError(f"{sheet.name}: the column “{heading}” is empty.")
        columns[heading] = _as_risks(sheet, heading, values) if risks else values
    return columns


def _as_risks(sheet: Sheet, heading: str, values: Floats) -> Floats:
    """One risk above 1 puts the scale of the whole column in doubt, so no row is merely dropped."""
    cells = sheet.cells[heading]
    marked = cells.astype("string").str.endswith("%").fillna(False).to_numpy(bool)
    bare = ~marked & ~np.isnan(values)
    if "%" in heading and bare.any():
        # A workbook stores a cell that it shows as 1.8% as 0.018.
        if values[bare].max() <= 1 and np.median(values[bare]) / 100 < _SELDOM_BELOW:
            raise TableError(
                f"{sheet.name}: the heading “{heading}” says percent, but its numbers look like "
                "proportions. If 0.018 stands for 1.8%, take the % sign out of the heading. "
                "Otherwise write % in each cell."
            )
        values = np.where(bare, np.round(values / 100, 15), values)
    wrong = (values < 0) | (values > 1)
    if "%" not in heading and marked.any():
        wrong |= bare & (values > max(_SELDOM_ABOVE, values[marked].max()))
    if wrong.any():
        raise TableError(
            f"{sheet.name}, row {cells.index[wrong.argmax()]}, column “{heading}” holds "
            f"“{cells.iloc[wrong.argmax()]}”: a risk is a proportion from 0 to 1, such as 0.018. "
            "If the column is in percent, put a % sign in its heading or in every cell."
        )
    return values
