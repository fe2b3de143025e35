"""The kinds of field: text, numbers and closed sets of choices."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from prs_core.arrays import Flags, Floats
from prs_core.wording import listing

NEVER = math.inf
"""The age at which something happened that has not happened, such as a first birth."""

# A hyphen is only spacing between two words; at an end it is a sign, as in "ER-".
_SPACING = re.compile(r"[^\w+\-<>≤≥=%]|_|(?<=\w)-(?=\w)|(?<=\s)-(?=\s)")
_WHOLE_DECIMAL = re.compile(r"^(\d+)[.,]0+$")


def simplify(text: str) -> str:
    """A heading or value without its case, spacing and punctuation."""
    return _SPACING.sub("", _WHOLE_DECIMAL.sub(r"\1", text.strip()).casefold())


_UNKNOWN_MARKS = frozenset({"", "?", ".", "-", "--", "–", "—"})
_UNKNOWN_WORDS = frozenset(
    {"na", "nan", "null", "<na>", "unknown", "unk", "notknown", "missing"}
    | {"dontknow", "notrecorded", "notreported", "declined"}
)


def means_unknown(text: str) -> bool:
    """Whether a trimmed cell says that the answer is not known. A tick or a star does not."""
    return text in _UNKNOWN_MARKS or simplify(text) in _UNKNOWN_WORDS


@dataclass(frozen=True, eq=False)
class Field:
    """What every field has."""

    name: str
    label: str
    help: str = field(default="", kw_only=True)
    spellings: tuple[str, ...] = field(default=(), kw_only=True)
    """Other headings that mean this field."""
    required: bool = field(default=False, kw_only=True)
    """Whether a table must have the column, and every row a value in it."""

    @cached_property
    def headings(self) -> frozenset[str]:
        """Every simplified heading that names this field."""
        return frozenset(map(simplify, (self.name, self.label, *self.spellings)))

    @property
    def phrase(self) -> str:
        """The label as it stands inside a sentence."""
        return self.label if self.label[:2].isupper() else self.label[0].lower() + self.label[1:]

    @property
    def allowed(self) -> str:
        """The values that it takes, for messages and the docs."""
        return "any text"


@dataclass(frozen=True, eq=False, kw_only=True)
class Text(Field):
    """Text kept as typed: `007`, `7` and `NA` are three values."""

    unique: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(Field):
    """A quantity. Unknown is NaN."""

    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    usual: tuple[float, float] | None = None
    """Values outside this range are possible, but more likely mistyped."""
    words: Mapping[str, float] = field(default_factory=dict)
    """Words that stand for a value, such as "none" for 0."""
    never: str = ""
    """If the field may be `NEVER`, how the form words that."""
    proportion: bool = False
    """Whether "1.8%" may stand for 0.018."""
    probes: tuple[float, ...] = ()
    """One value from each range that some model treats differently."""

    @property
    def allowed(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        if math.isfinite(self.low):
            top = f" to {self.high:g}" if math.isfinite(self.high) else ""
            kind += f" from {self.low:g}{top}"
        unit = f" ({self.unit})" if self.unit else ""
        return kind + unit + (", or none" if self.never else "")

    def impossible(self, values: Floats) -> Flags:
        """Which values the field cannot have."""
        wrong = (values < self.low) | (values > self.high) | (abs(values) == math.inf)
        if self.whole:
            wrong |= values > np.floor(values)
        return wrong & (values != NEVER) if self.never else wrong


@dataclass(frozen=True)
class Option:
    """One value of a `Choice`."""

    value: str
    label: str
    spellings: tuple[str, ...] = ()
    pattern: str = ""
    """A regular expression for further spellings, tried after all listed ones."""
    offered: bool = True
    """False for a value that tables may hold but the form does not list."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Field):
    """One of a closed set. Columns of it are `pandas.Categorical`, with unknown as missing."""

    options: tuple[Option, ...]
    not_applicable: tuple[str, ...] = ()
    """Words for "this question does not arise", which are read as an empty cell."""

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(option.value for option in self.options)

    @cached_property
    def labels(self) -> dict[str, str]:
        return {option.value: option.label for option in self.options}

    @property
    def probes(self) -> tuple[str, ...]:
        """The answers that the form offers."""
        return tuple(option.value for option in self.options if option.offered)

    @property
    def allowed(self) -> str:
        return listing(self.probes, "or")

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {
            simplify(spelling): option.value
            for option in self.options
            for spelling in (option.value, option.label, *option.spellings)
        }

    def value_of(self, text: str) -> str | None:
        """The value that `text` spells, if any."""
        if "?" in text:  # "BRCA1?" is a doubt, not an answer
            return None
        matching = (o.value for o in self.options if o.pattern and re.fullmatch(o.pattern, text))
        return self._by_spelling.get(simplify(text)) or next(matching, None)


YES_NO = (
    Option("no", "No", ("n", "0", "false", "f", "none", "never")),
    Option("yes", "Yes", ("y", "1", "true", "t")),
)


@dataclass(frozen=True)
class Problem:
    """Rows whose value in one field cannot be used."""

    field: str
    rows: Flags
    text: str
    """A sentence that names the field and the fix, and holds no patient's value."""
    unreadable: bool = False
    """True where the cell made no sense at all, False where its value is impossible."""
