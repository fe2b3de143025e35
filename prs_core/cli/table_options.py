"""The options that explain a table's own headings and codes."""

import re
from typing import Annotated

import typer

from prs_core.errors import InputError

ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=COL", help="Name a field's column. May be repeated."),
]
CodeOption = Annotated[
    list[str] | None,
    typer.Option("--code", metavar="FIELD:CODE=VALUE", help="What a code means. May be repeated."),
]


def columns(options: list[str] | None) -> dict[str, str]:
    """Headings by field."""
    headings = {}
    for option in options or ():
        field, equals, heading = option.partition("=")
        if not equals:
            raise InputError("--column takes FIELD=COL, such as age=entry_age.")
        headings[field.strip()] = heading.strip()
    return headings


def codes(options: list[str] | None) -> dict[str, dict[str, str]]:
    """By field, what each code stands for."""
    meanings: dict[str, dict[str, str]] = {}
    for option in options or ():
        if not (parts := re.fullmatch(r"\s*(\w+)\s*:\s*(.*?)\s*=([^=]+)", option)):
            raise InputError("--code takes FIELD:CODE=VALUE, such as births:99=unknown.")
        meanings.setdefault(parts[1], {})[parts[2]] = parts[3].strip()
    return meanings
