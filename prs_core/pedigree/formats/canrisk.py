"""Reads CanRisk files, versions 1 to 4, and their forerunner, BOADICEA version 4."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prs_core.arrays import Integers
from prs_core.errors import PedigreeError
from prs_core.pedigree.columns import (
    ANCESTRIES,
    HOMOZYGOUS,
    NEGATIVE,
    POSITIVE,
    SOMETIME,
    TARGETED,
    UNTESTED,
    Families,
    Members,
)
from prs_core.pedigree.family import CANCERS, GENES, MARKERS
from prs_core.pedigree.formats.canrisk_header import patient_answers
from prs_core.sources import Source, decode, name_of, read_bytes
from prs_core.tables.sheets import LIMIT_MB

TITLES = (
    *("FamID", "Name", "Target", "IndivID", "FathID", "MothID", "Sex", "MZtwin", "Dead", "Age"),
    *("Yob", "BC1", "BC2", "OC", "PRO", "PAN", "Ashkn"),
)
"""The columns before the genes, which every version shares."""
VERSION_GENES = {
    "1": tuple(gene for gene in GENES[:9] if gene != "BARD1"),
    "2": GENES[:9],
    "3": GENES[:9],
    "4": GENES[:10],
    "BOADICEA": GENES[:5],
}
TESTS = {"0:0": UNTESTED} | {
    f"{kind}:{result}": code + targeted
    for kind, targeted in (("S", 0), ("T", TARGETED))
    for result, code in (
        ("N", NEGATIVE),
        ("P", POSITIVE),
        ("HET", POSITIVE),
        ("HOM", POSITIVE + HOMOZYGOUS),
    )
}
MARKER_CODES = {"0": UNTESTED, "N": NEGATIVE, "P": POSITIVE}

_OPENING = re.compile(rb"^\W*(##\s*canrisk|boadicea import pedigree)", re.IGNORECASE)
_VERSION = re.compile(
    r"##\s*canrisk\s*([1-4])(?:\.0)?\s*(;.*)?|boadicea import pedigree file format 4(?:\.0)?",
    re.IGNORECASE,
)
_NOT_A_PERSON = r'(?i)^("?##|boadicea import|famid\s+name\s)'
_SURGERY_FLAGS = {"ovary2": "oophorectomy_age", "mast2": "mastectomy_age"}
_FLAG = {"0": False, "1": True}


def recognises(start: bytes) -> bool:
    """Whether a file that starts so is one of these. Zero bytes are the other half of UTF-16."""
    return bool(_OPENING.match(start.replace(b"\0", b"")))


def read(source: Source) -> Families:
    """Every family of the file, each with the header values that stand above it."""
    name = name_of(source)
    text = decode(read_bytes(source, limit_mb=LIMIT_MB)).lstrip("\ufeff")
    ending = "\n" if "\n" in text else "\r"
    lines = pc.split_pattern(pa.array([text], pa.large_string()), ending).values
    lines = pc.utf8_trim_whitespace(lines)
    comment = pc.match_substring_regex(lines, _NOT_A_PERSON).to_numpy(zero_copy_only=False)
    person_lines = np.flatnonzero(~comment & (pc.binary_length(lines).to_numpy() > 0))
    if not len(person_lines):
        raise PedigreeError(f"{name} lists nobody below its header.")

    versions, headers = _comments(name, lines, np.flatnonzero(comment), person_lines)
    parts = [
        _people(_Cells.split(name, lines, person_lines[start:end], version))
        for (start, version), end in zip(versions.items(), [*list(versions)[1:], None], strict=True)
    ]
    family, father, mother, counselee, *columns = map(np.concatenate, zip(*parts, strict=True))
    families = Families.link(family, Members(*columns), father, mother, counselee)
    # One Ashkenazi member makes the whole family so, and none makes it not so.
    others = (families.count(families.people.ancestry > 0) == 0)[families.family]
    families.people.ancestry[others] = ANCESTRIES.index("non_ashkenazi")

    by_family: dict[str, dict[str, str]] = {}
    for row, header in headers.items():
        by_family.setdefault(family[row], {}).update(header)
    for place, family_id in enumerate(families.ids):
        header = by_family.setdefault(family_id, {})
        for flag, event in _SURGERY_FLAGS.items():
            if header.pop(flag, "").lower() == "y":
                families.people.event(event)[families.counselee[place]] = SOMETIME
        try:
            patient_answers(header)
        except PedigreeError as error:
            raise PedigreeError(f"{name}, family {family_id}: {error}") from None
    return replace(families, headers=tuple(by_family[family_id] for family_id in families.ids))


def _comments(
    name: str, lines: pa.Array, numbers: Integers, person_lines: Integers
) -> tuple[dict[int, str], dict[int, dict[str, str]]]:
    """Where the version changes, and the header values, both by the person that they precede."""
    versions: dict[int, str] = {}
    headers: dict[int, dict[str, str]] = {}
    current = None
    rows = np.searchsorted(person_lines, numbers).tolist()
    for number, row, line in zip(numbers, rows, lines.take(numbers).to_pylist(), strict=True):
        line = line.strip('"')
        settings = [line.removeprefix("##")]
        if version := _VERSION.fullmatch(line):
            settings = (version[2] or "").split(";")
            if row < len(person_lines) and current != (version[1] or "BOADICEA"):
                current = versions[row] = version[1] or "BOADICEA"
        elif _OPENING.match(line.encode()):
            raise PedigreeError(
                f"{name}, line {number + 1}: only CanRisk versions 1 to 4 and BOADICEA version 4 "
                "can be read, with their cells separated by tabs or spaces."
            )
        for key, equals, value in (setting.partition("=") for setting in settings):
            if equals and row < len(person_lines):
                headers.setdefault(row, {})[key.strip().lower()] = value.strip()
    if 0 not in versions:
        raise PedigreeError(f"{name} must start with a line such as ##CanRisk 4.")
    return versions, headers


@dataclass(frozen=True)
class _Cells:
    """The people's lines of one version, split. Titles can be wrong, so columns go by position."""

    name: str
    version: str
    line_numbers: Integers
    cells: pa.Array
    width: int

    @classmethod
    def split(cls, name: str, lines: pa.Array, numbers: Integers, version: str) -> "_Cells":
        genes = len(VERSION_GENES[version])
        width = len(TITLES) + (2 * genes + len(MARKERS) if version == "BOADICEA" else genes + 1)
        cells = pc.ascii_split_whitespace(lines.take(numbers))
        widths = pc.list_value_length(cells).to_numpy()
        if (wrong := widths != width).any():
            raise PedigreeError(
                f"{name}, line {numbers[wrong.argmax()] + 1}: {widths[wrong.argmax()]} cells where "
                f"this version has {width}. Leave no cell empty, and put no space in a name."
            )
        return cls(name, version, numbers + 1, cells.flatten(), width)

    def column(
        self, place: int, parse: Callable[[str], Any], rule: str = "", *, joined: int = 1
    ) -> NDArray[Any]:
        """Parse each distinct text of a column once. `joined` columns count as one."""
        rows = np.arange(len(self.line_numbers)) * self.width + place
        parts = [self.cells.take(rows + step) for step in range(joined)]
        colon = pa.scalar(":", self.cells.type)
        texts = parts[0] if joined == 1 else pc.binary_join_element_wise(*parts, colon)
        encoded = texts.dictionary_encode()
        places, values = encoded.indices.to_numpy(), []
        for index, text in enumerate(encoded.dictionary.to_pylist()):
            try:
                values.append(parse(text))
            except (KeyError, ValueError):
                line = self.line_numbers[(places == index).argmax()]
                raise PedigreeError(
                    f"{self.name}, line {line}: {rule}, not “{text[:20]}”."
                ) from None
        return np.array(values, dtype=object if isinstance(values[0], str) else None)[places]

    def text(self, title: str, *, none: tuple[str, ...] = ()) -> NDArray[Any]:
        return self.column(TITLES.index(title), lambda text: "" if text in none else text)

    def coded(self, title: str, codes: Mapping[str, Any]) -> NDArray[Any]:
        rule = f"{title} must be {' or '.join(codes)}"
        return self.column(TITLES.index(title), lambda text: codes[text.upper()], rule)


def _people(cells: _Cells) -> list[NDArray[Any]]:
    """The family, father, mother and counselee columns, then those of `Members`."""
    people = Members.blank(cells.text("IndivID"), cells.coded("Sex", {"F": False, "M": True}))
    people.name[:] = cells.text("Name", none=("NA",))
    people.twin[:] = cells.text("MZtwin", none=("0",))
    people.dead[:] = cells.coded("Dead", _FLAG)
    people.ancestry[:] = cells.coded("Ashkn", _FLAG) * ANCESTRIES.index("ashkenazi")
    for title, target in (("Age", people.age), ("Yob", people.birth_year)):
        rule = f"{title} must be a whole number, or 0 if unknown"
        target[:] = cells.column(TITLES.index(title), _whole, rule)
    for place, cancer in enumerate(CANCERS, start=TITLES.index("BC1")):
        rule = f"{TITLES[place]} must be an age, 0 for no cancer or AU for an unknown age"
        people.event(cancer)[:] = cells.column(place, _diagnosis, rule)

    apart = cells.version == "BOADICEA"
    place, step = len(TITLES), 2 if apart else 1
    for gene in VERSION_GENES[cells.version]:
        rule = f"{gene} must be 0:0, or a type (S or T) with a result (N or P)"
        people.tests[:, GENES.index(gene)] = cells.column(
            place, lambda text: TESTS[text.upper()], rule, joined=step
        )
        place += step
    rule = "the tumour markers must be five of 0, N and P"
    people.markers[:] = cells.column(place, _markers, rule, joined=len(MARKERS) if apart else 1)
    return [
        cells.text("FamID"),
        cells.text("FathID", none=("0",)),
        cells.text("MothID", none=("0",)),
        cells.coded("Target", _FLAG),
        *(getattr(people, column.name) for column in fields(people)),
    ]


def _whole(text: str) -> float:
    if not re.fullmatch(r"\d{1,4}", text):
        raise ValueError(text)
    return float(text) or np.nan


def _diagnosis(text: str) -> float:
    return SOMETIME if text.upper() == "AU" else _whole(text)


def _markers(text: str) -> list[int]:
    codes = [MARKER_CODES[part] for part in text.upper().split(":")]
    if len(codes) != len(MARKERS):
        raise ValueError(text)
    return codes
