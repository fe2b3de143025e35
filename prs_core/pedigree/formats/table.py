"""Our own pedigree table: a row per person, in a CSV file or workbook."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import get_args

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Integers, Texts
from prs_core.errors import PedigreeError
from prs_core.fields import YES_NO, Choice, Field, Number, Option, Text
from prs_core.fields.kinds import means_unknown
from prs_core.pedigree.columns import (
    HOMOZYGOUS,
    NEGATIVE,
    NOBODY,
    POSITIVE,
    SOMETIME,
    TARGETED,
    UNCERTAIN,
    UNTESTED,
    Families,
    Members,
)
from prs_core.pedigree.family import EVENTS, GENES, MARKERS, MODELLED_GENES, UNKNOWN, Ancestry
from prs_core.tables import Sheet, Table, csv_bytes, type_columns

_UNTESTED = Option("untested", "Untested", ("0", "not tested", "not done", "pending"))
_NEGATIVE = Option("neg", "Negative", ("n",))
_POSITIVE = Option("pos", "Positive", ("p", "pathogenic", "likely pathogenic", "carrier"))
_PLAIN_TESTS = {NEGATIVE: "neg", POSITIVE: "pos", UNCERTAIN: "vus"}
_TESTS = {UNTESTED: _UNTESTED.value} | {
    result + targeted + homozygous: word + "_targeted" * bool(targeted) + "_both" * bool(homozygous)
    for result, word in _PLAIN_TESTS.items()
    for targeted in (0, TARGETED)
    for homozygous in (0, HOMOZYGOUS)
}
_TEST_OPTIONS = (
    _UNTESTED,
    _NEGATIVE,
    _POSITIVE,
    Option("vus", "Uncertain", ("uncertain significance",)),
    *(Option(word, word, offered=False) for word in _TESTS.values() if "_" in word),
)
_EVENT_WORDS = dict.fromkeys(("unknown", "unk", "not known", "AU", "yes", "affected"), SOMETIME)
_EVENT_WORDS |= dict.fromkeys(("no", "none"), np.nan)
_EVENT_SPELLINGS = {
    "breast_age": ("breast cancer age", "age at breast cancer"),
    "ovarian_age": ("ovarian cancer age", "age at ovarian cancer"),
}
_MATTERS = re.compile(r"(?i)breast|ovar|brca|cancer|ectomy|ashk|jewish|twin|^([bo]c|ov)(\b|[_\d])")
_NOBODY = {"0", "None", "none"}
_NO_TWIN = ("no", "No", "NO", "n", "N", "false", "False", "FALSE")
_GUARD = re.compile("^'(?=[=+@-])")

FAMILY = Text("family", "Family", spellings=("family id", "FamID", "FID", "pedigree"))
COUNSELEE = Choice(
    "counselee", "Counselee", options=YES_NO, spellings=("proband", "isProband", "counsellee")
)
FIELDS: tuple[Field, ...] = (
    FAMILY,
    Text("id", "Person id", spellings=("person", "individual", "IID"), required=True),
    Text("father", "Father id"),
    Text("mother", "Mother id"),
    Choice(
        "sex",
        "Sex",
        options=(Option("F", "Female", ("woman",)), Option("M", "Male", ("man",))),
        spellings=("gender",),
        required=True,
    ),
    COUNSELEE,
    Text("name", "Name"),
    Number("age", "Age", unit="years", low=0, high=999, spellings=("current age",)),
    Choice(
        "dead",
        "Dead",
        options=(
            Option("no", "Alive", YES_NO[0].spellings),
            Option("yes", "Dead", YES_NO[1].spellings),
        ),
        spellings=("deceased",),
    ),
    Number("birth_year", "Year of birth", low=0, high=9999, whole=True, spellings=("yob",)),
    Choice(
        "ancestry",
        "Ancestry",
        options=(
            Option("non_ashkenazi", "Not Ashkenazi", ("nonAJ",)),
            Option("ashkenazi", "Ashkenazi Jewish", ("AJ",)),
            Option("italian", "Italian"),
        ),
    ),
    Text("twin", "Identical twin"),
    *(
        Number(
            event,
            f"Age at {name}",
            unit="years",
            low=0,
            never="At an unknown age",
            words=_EVENT_WORDS,
            spellings=_EVENT_SPELLINGS.get(event, ()),
        )
        for event, name in EVENTS.items()
    ),
    *(
        Choice(
            "other_gene" if gene == "OTHER" else gene.lower(),
            f"{gene} result",
            options=_TEST_OPTIONS,
        )
        for gene in GENES
    ),
    Number("test_order", "Test order", low=0, high=9999, whole=True),
    *(Choice(name, name.upper(), options=(_UNTESTED, _NEGATIVE, _POSITIVE)) for name in MARKERS),
)
_GENE_COLUMNS = [field.name for field in FIELDS if field.label.endswith(" result")]


def read(sheet: Sheet) -> Families:
    """The families of a sheet in our columns."""
    # Neither may pass for an empty cell: "?" is a diagnosis at an unknown age, and "-" could
    # mean a negative result.
    signs = {event: {"?": UNKNOWN} for event in EVENTS} | {
        name: {"-": "ambiguous"} for name in (*_GENE_COLUMNS, *MARKERS)
    }
    found = type_columns(sheet, FIELDS, codes=signs)
    _refuse_overlooked(found)
    columns = found.checked().columns
    people = Members.blank(identifiers(found, "id"), codes(found, "sex") == 1)
    people.name[:] = _texts(found, "name")
    people.twin[:] = identifiers(found, "twin", nobody=(*_nobody(found, "twin"), *_NO_TWIN))
    people.dead[:] = codes(found, "dead") == 1
    people.ancestry[:] = codes(found, "ancestry") + 1
    people.age[:] = np.floor(columns.get("age", np.nan))
    # Other programs write 0 for what does not apply, and no diagnosis comes in the first year.
    targets = {"birth_year": people.birth_year, "test_order": people.test_order}
    for name, target in (targets | {event: people.event(event) for event in EVENTS}).items():
        if name in columns:
            target[:] = np.where(columns[name] == 0, np.nan, np.floor(columns[name]))
    code_of_word = {word: code for code, word in _TESTS.items()}
    test_codes = np.array([code_of_word[option.value] for option in _TEST_OPTIONS] + [UNTESTED])
    for gene, name in enumerate(_GENE_COLUMNS):
        if name in columns:
            people.tests[:, gene] = test_codes[codes(found, name)]
    for marker, name in enumerate(MARKERS):
        people.markers[:, marker] = np.maximum(codes(found, name), UNTESTED)
    return link(found, people, codes(found, "counselee") == 1)


def link(found: Table, people: Members, counselee: Flags) -> Families:
    """Join a table's people by its family, father and mother columns."""
    family = _texts(found, "family")
    if "family" not in found.columns:
        family[:] = PurePath(found.sheet.name).stem
    elif (empty := family == "").any():
        row = found.sheet.cells.index[empty.argmax()]
        raise PedigreeError(f"{found.sheet.name}, row {row}: the family's id is missing.")
    nobody = tuple(_nobody(found, "father", "mother") - set(pd.unique(people.id)))
    father, mother = (identifiers(found, parent, nobody=nobody) for parent in ("father", "mother"))
    return Families.link(family, people, father, mother, counselee)


def _nobody(found: Table, *names: str) -> set[str]:
    """The cells of these columns that name no one."""
    cells = (text for name in names for text in pd.unique(_texts(found, name)))
    return _NOBODY.union(filter(means_unknown, cells))


def codes(found: Table, name: str) -> Integers:
    """A choice column as places among its options; -1 where the cell or the column is absent."""
    column = found.columns.get(name)
    return column.codes if isinstance(column, pd.Categorical) else np.full(len(found), -1, np.int8)


def identifiers(found: Table, name: str, *, nobody: tuple[str, ...] = ()) -> Texts:
    """A column of ids, with "" for the words in `nobody`.

    Programs write 3 as "3.0" in a column with gaps, so the two are one id.
    """

    def tidy(text: str) -> str:
        text = re.sub(r"^(\d+)[.,]0$", r"\1", text)
        return "" if text in nobody else text

    return _texts(found, name, tidy)


def require_columns(found: Table, names: tuple[str, ...], advice: str = "") -> None:
    """Refuse a table that lacks one of these columns, even if its cells may be empty."""
    for name in names:
        if name not in found.columns:
            raise PedigreeError(f"{found.sheet.name} has no column “{name}”. {advice}".strip())


def _texts(found: Table, name: str, tidy: Callable[[str], str] = str) -> Texts:
    """A text column, without the apostrophe that keeps a cell from being a formula."""
    if name not in found.columns:
        return np.full(len(found), "", dtype=object)
    place, distinct = pd.factorize(found.columns[name])
    return np.array([tidy(_GUARD.sub("", text)) for text in distinct], dtype=object)[place]


def _refuse_overlooked(found: Table) -> None:
    """A misnamed column of cancers or results would otherwise read as a healthy family."""
    require_columns(
        found,
        ("father", "mother", "counselee", "age", "breast_age"),
        "A pedigree table needs id, father, mother, sex, age, breast_age, and counselee with "
        "“yes” on the patient's row.",
    )
    for heading in found.unused:
        cells = pd.Series(found.sheet.cells[heading].unique()).astype(str).str.lower()
        if _MATTERS.search(heading) or cells.isin(["pos", "positive"]).any():
            raise PedigreeError(
                f"{found.sheet.name}: the column “{heading}” may hold history that matters, but "
                "is not one that we read. Remove it, or name it as one of: "
                f"{', '.join([*EVENTS, 'ancestry', 'twin', *_GENE_COLUMNS])}."
            )


def table_bytes(families: Families) -> bytes:
    """Our table as CSV. It holds everything that a `Pedigree` does."""
    people = families.people

    def words(places: Integers, options: dict[int, str]) -> pd.Categorical:
        return pd.Categorical.from_codes(
            pd.Index(list(options)).get_indexer(places), list(options.values())
        )

    counselee = np.zeros(len(people), dtype=np.int8)
    counselee[families.counselee] = 1
    columns = {
        "family": families.ids[families.family],
        "id": people.id,
        "father": np.where(families.father == NOBODY, "", people.id[families.father]),
        "mother": np.where(families.mother == NOBODY, "", people.id[families.mother]),
        "sex": words(people.male.astype(int), {0: "F", 1: "M"}),
        "counselee": words(counselee, {1: "yes"}),
        "name": people.name,
        "age": pd.array(people.age, dtype="Int64"),
        "dead": words(people.dead.astype(int), {1: "yes"}),
        "birth_year": pd.array(people.birth_year, dtype="Int64"),
        "ancestry": words(people.ancestry, dict(enumerate(get_args(Ancestry), start=1))),
        "twin": people.twin,
    }
    for event in EVENTS:
        place, ages = pd.factorize(people.event(event))
        texts = [UNKNOWN if age == SOMETIME else f"{age:.0f}" for age in ages]
        columns[event] = pd.Categorical.from_codes(place, texts)
    tested = {code: word for code, word in _TESTS.items() if code != UNTESTED}
    for gene, name in enumerate(_GENE_COLUMNS):
        if gene < len(MODELLED_GENES) or people.tests[:, gene].any():
            columns[name] = words(people.tests[:, gene], tested)
    columns["test_order"] = pd.array(people.test_order, dtype="Int64")
    for marker, name in enumerate(MARKERS):
        columns[name] = words(people.markers[:, marker], _PLAIN_TESTS)
    return csv_bytes(pd.DataFrame(columns))
