"""What every reader returns: a file's people, its variants at the wanted sites, their counts."""

import enum
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prs_core.arrays import Flags, Integers, Texts
from prs_core.errors import GenotypeError
from prs_core.genotypes.counts import Counts, Store, run_starts

UNSEEN = ""
"""An allele that the file does not name, as when everyone has two of the other."""
EFFECT = "N"
"""Whichever allele the score counts. Dosage tables need not name it."""
CELLS_AT_ONCE = 1 << 22


class Style(enum.IntEnum):
    """What a format's alleles can be trusted to mean."""

    REFERENCE_FIRST = enum.auto()
    """The first allele is the reference genome's, so C>CT and CT>C are different variants."""
    ANY_ORDER = enum.auto()
    AS_HEADED = enum.auto()
    """In any order, and an allele that the column's heading leaves out may still be there."""
    SINGLE_LETTERS = enum.auto()
    """Arrays: one letter per allele, with D and I for indels."""
    REFERENCE_BLOCK = enum.auto()
    """No variant from here to `Records.last`. Its counts are 0, or missing if unsure."""


class Spelling(NamedTuple):
    """A variant's alleles, two at least, in upper case."""

    style: Style
    alleles: tuple[str, ...]

    @property
    def counted(self) -> range:
        """The alleles that have a row of counts. Of two, the first is 2 minus the second."""
        return range(len(self.alleles)) if len(self.alleles) > 2 else range(1, 2)


class Lookup(NamedTuple):
    """Record numbers, by the way in which a site finds them."""

    order: Integers
    """All, in genome order."""
    loci: Integers
    bounds: Integers
    """The distinct loci and one past them all, and where each one's records lie in `order`."""
    spans: Integers
    coded_indels: Integers
    """Written with D and I."""
    by_name: Integers
    """Those that an id may match even where positions are used."""


@dataclass(frozen=True)
class Records:
    """One entry per variant that a reader kept."""

    loci: Integers
    last: Integers
    """The last locus that a reference block covers; otherwise as `loci`."""
    names: Texts
    """Ids; empty text where the reader was not asked for them."""
    codes: Integers
    """For each record, its place in `spellings`."""
    spellings: Sequence[Spelling]
    rows: Integers
    """Add an allele's number to get its row of counts."""
    filtered: Flags
    """The file's own quality filter rejected it."""

    @classmethod
    def of(
        cls,
        loci: Integers,
        names: Sequence[str] | None,
        codes: Integers,
        spellings: Sequence[Spelling],
        rows: Integers,
    ) -> "Records":
        """Records that are neither blocks nor filtered."""
        ids = _no_names(len(loci)) if names is None else np.array(names, dtype=object)
        return cls(loci, loci, ids, codes, spellings, rows, np.zeros(len(loci), dtype=bool))

    @classmethod
    def joined(cls, parts: Sequence["Records"]) -> "Records":
        """Several sets of records, in order, as one."""
        if len(parts) == 1:
            return parts[0]
        nothing = np.zeros(0, dtype=np.int64)
        parts = parts or [cls.of(nothing, None, nothing, [], nothing)]
        codes, spellings = coded_spellings(s for part in parts for s in part.spellings)
        new_codes = np.split(codes, np.cumsum([len(part.spellings) for part in parts]))
        named = any(part.names.strides[0] for part in parts if len(part))
        names = [part.names for part in parts]
        return cls(
            np.concatenate([part.loci for part in parts]),
            np.concatenate([part.last for part in parts]),
            np.concatenate(names) if named else _no_names(sum(map(len, names))),
            np.concatenate([new[part.codes] for new, part in zip(new_codes, parts, strict=False)]),
            spellings,
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.filtered for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.loci)

    @property
    def is_block(self) -> Flags:
        styles = np.array([spelling.style for spelling in self.spellings], dtype=np.int8)
        return (styles == Style.REFERENCE_BLOCK)[self.codes]

    @property
    def names_no_allele(self) -> Flags:
        """A dosage table's columns that count whichever allele the score does."""
        return np.array([s.alleles == (UNSEEN, EFFECT) for s in self.spellings], bool)[self.codes]

    @cached_property
    def lookup(self) -> Lookup:
        """Worked out once, since the same records are matched with several lists of sites."""
        coded = np.array([bool({"D", "I"} & {*s.alleles}) for s in self.spellings], bool)[
            self.codes
        ]
        order = np.argsort(self.loci, kind="stable")
        loci = np.append(self.loci[order], np.iinfo(np.int64).max)
        bounds = np.append(run_starts(loci), len(order))
        others = map(np.flatnonzero, (self.last != self.loci, coded, coded | (self.loci == 0)))
        return Lookup(order, loci[bounds[:-1]], bounds, *others)


def _no_names(count: int) -> Texts:
    """One empty text, repeated without taking memory."""
    return np.broadcast_to(np.array("", dtype=object), count)


def coded_spellings(spellings: Iterable[Spelling]) -> tuple[Integers, list[Spelling]]:
    """Each spelling's place among the distinct ones, and those."""
    places: dict[Spelling, int] = {}
    codes = [places.setdefault(spelling, len(places)) for spelling in spellings]
    return np.array(codes, dtype=np.int64), list(places)


def expand(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """For ranges given by start and length: each element's range number, and the element."""
    if (lengths == 1).all():
        return np.arange(len(starts)), starts
    if lengths.max() <= 1:
        owners = np.flatnonzero(lengths != 0)
        return owners, starts[owners]
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(lengths) - lengths))[owners]


class Layout(NamedTuple):
    """The rows of counts that a list of records takes when they are stored one after another."""

    record: Integers
    allele: Integers
    """For each row, the record and the allele that it counts."""
    rows: Integers
    """`Records.rows`, if the first row is number 0."""

    @classmethod
    def of(cls, codes: Integers, spellings: Sequence[Spelling]) -> "Layout":
        first = np.array([spelling.counted.start for spelling in spellings], np.int64)[codes]
        lengths = np.array([len(spelling.counted) for spelling in spellings], np.int64)[codes]
        return cls(*expand(first, lengths), np.cumsum(lengths) - lengths - first)


@dataclass
class ReferenceCalls:
    """How often a VCF's kept rows say "homozygous reference". A list of variants never does."""

    rows: int = 0
    for_anyone: int = 0
    for_everyone: int = 0
    called: int = 0
    with_no_call: int = 0
    """Rows with a call for someone, and rows with none for someone."""
    imputed: int = 0
    """Rows with dosages."""


@dataclass(frozen=True)
class GenotypeFile:
    """One file, or one set such as .bed, .bim and .fam."""

    name: str
    format: str
    samples: list[str]
    variants: int
    """How many the file holds in all."""
    records: Records
    counts: Counts
    stated_build: str | None = None
    reference_calls: ReferenceCalls | None = None
    """Only for VCF and BCF, which may leave reference calls out."""
    has_blocks: bool = False
    strand_unknown: bool = False
    unterminated: bool = False
    named_after_file: bool = field(default=False, kw_only=True)
    """It holds one person and no sample id."""
    seems_male: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not self.samples:
            raise GenotypeError(
                f"{self.name} holds no people. Export it again with their genotypes."
            )
        if len(set(self.samples)) < len(self.samples):
            repeated = Counter(self.samples).most_common(1)[0][0]
            raise GenotypeError(
                f"{self.name} has the sample id “{repeated}” more than once. "
                "Give each person an id of her own."
            )

    def detached(self) -> "GenotypeFile":
        """With the kept counts copied out, so that the file they came from can be deleted."""
        layout = Layout.of(self.records.codes, self.records.spellings)
        rows = self.records.rows[layout.record] + layout.allele
        store, step = Store(), max(CELLS_AT_ONCE // len(self.samples), 1)
        for start in range(0, len(rows), step):
            store.add(self.counts.read(rows[start : start + step], range(len(self.samples))))
        return replace(self, records=replace(self.records, rows=layout.rows), counts=store)
