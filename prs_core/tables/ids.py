"""Ids that a spreadsheet has changed in one file and not in another."""

from collections.abc import Iterable

from prs_core.errors import TableError


def refuse_near_misses(
    table: str, unmatched: Iterable[str], other: str, others_unmatched: Iterable[str]
) -> None:
    """Refuse if several ids would find their partners but for leading zeros or letter case.

    Of the ids 0001 to 2000 without their zeros, half would still join, and the rest be lost.
    """
    theirs = {_bare(text): text for text in others_unmatched}
    near = [text for text in unmatched if _bare(text) in theirs] if theirs else []
    if len(near) > 1:
        raise TableError(
            f"The id “{near[0]}” in {table} is “{theirs[_bare(near[0])]}” in {other}, and "
            f"{len(near):,} differ in that way. Ids must match as text, in leading zeros and "
            "letter case too. Spreadsheets drop the zeros unless the column is formatted as text."
        )


def _bare(text: str) -> str:
    return text.lstrip("0").casefold()
