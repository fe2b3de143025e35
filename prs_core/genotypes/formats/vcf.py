"""VCF and gVCF: one pass that checks every line and decodes only those at wanted sites."""

from dataclasses import replace
from functools import partial

import numpy as np

from prs_core.arrays import Flags, Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.containers import Lines, Member, damaged
from prs_core.genotypes.counts import Matrix, Store, called, run_starts
from prs_core.genotypes.endings import cut_short, stops_short
from prs_core.genotypes.formats.plink1 import allele_name
from prs_core.genotypes.formats.vcf_calls import FIXED_COLUMNS, GP_SUMS_WITHIN, decode_calls, passes
from prs_core.genotypes.formats.vcf_substitutions import REACH, as_snvs, joins_snvs
from prs_core.genotypes.records import (
    UNSEEN,
    GenotypeFile,
    Layout,
    Records,
    ReferenceCalls,
    Spelling,
    Style,
)
from prs_core.genotypes.sites import Wanted, build_named_in, loci_of
from prs_core.genotypes.text import TAB, Grid, Text
from prs_core.progress import Progress

_ANY_OTHER_ALLELE = {"<NON_REF>", "<*>"}
_CHROMOSOME_1_LENGTHS = {"249250621": "GRCh37", "248956422": "GRCh38"}
_BATCH_BYTES, _FEW_LINES = 1 << 21, 2000


def looks_like_vcf(head: bytes) -> bool:
    return head.lstrip().upper().startswith((b"##FILEFORMAT=VCF", b"#CHROM")) or b"\n#CHROM" in head


def stated_build(header: list[str]) -> str | None:
    """The build that a VCF header names, or implies by the length of chromosome 1."""
    about = " ".join(line for line in header if line.startswith(("##reference", "##contig")))
    lengths = (build for length, build in _CHROMOSOME_1_LENGTHS.items() if length in about)
    return next(lengths, None) or build_named_in(about)


def read_vcf(member: Member, wanted: Wanted, progress: Progress) -> GenotypeFile:
    lines = Lines(member, progress)
    header = []
    while (line := lines.take()).startswith((b"##", b"\n")):
        header.append(line.decode(errors="replace"))
    headings = line.decode(errors="replace").rstrip().split("\t")
    if headings[0].upper() != "#CHROM":
        raise damaged(member.name, "it has no tab-separated #CHROM line below its header")
    kept = KeptLines(member.name, header, headings[FIXED_COLUMNS:], wanted)
    expects_blocks = any("NON_REF" in line or "GVCFBlock" in line for line in header)
    variants, joined = 0, False
    for chunk in lines:
        # Searching every chunk of an ordinary VCF for blocks would cost a fifth of the time.
        expects_blocks = expects_blocks or (not variants and b"END=" in chunk)
        joined = joined or (not (variants or wanted.everything) and joins_snvs(chunk))
        above = lines.lines_taken + variants
        text = Text(chunk, starts_only=not expects_blocks)
        text, starts, ends = _checked(text, len(headings), lines.name, above)
        loci = _loci(text, starts, lines.name, above)
        keep = wanted.keeps(loci, partial(_ids, text))
        if expects_blocks and not wanted.everything:
            keep |= wanted.within(loci, _last_loci(text, starts, loci))
        rows = np.flatnonzero(keep)
        whole = len(rows) == len(starts)
        kept_text = text.data if whole else text.joined(starts[rows], ends[rows] + 1).data
        kept.add(kept_text, loci.take(rows))
        if joined:
            near = np.flatnonzero(wanted.within(loci, loci + REACH))
            kept.add(*as_snvs(text.slices(starts[near], ends[near]), loci[near], wanted))
        variants += len(starts)
    if lines.ending:
        _check_last_call(lines.ending, len(headings), member.name)
    return replace(kept.file("VCF", variants), unterminated=lines.unterminated)


def _checked(text: Text, columns: int, name: str, above: int) -> tuple[Text, Integers, Integers]:
    """The lines that are not blank, once each is known to have all its columns."""
    starts, ends = text.lines()
    if np.count_nonzero(text.bytes == TAB) == len(starts) * (columns - 1):
        return text, starts, ends
    rows = [line.rstrip() for line in text.data.split(b"\n")]
    for number, row in enumerate(rows, start=above + 1):
        if row and (found := row.count(b"\t") + 1) != columns:
            raise damaged(name, f"line {number:,} has {found} columns where {columns} are expected")
    text = Text(b"".join(row + b"\n" for row in rows if row))
    return text, *text.lines()


def _loci(text: Text, starts: Integers, name: str, above: int) -> Integers:
    """Lines on contigs with long names get no true position, but are never wanted."""
    if (loci := text.alike_loci(starts)) is not None:
        return loci
    if (half := len(starts) // 2) > _FEW_LINES:
        first = _loci(text, starts[:half], name, above)
        return np.concatenate([first, _loci(text, starts[half:], name, above + half)])
    tabs = text.short_field_ends(starts, TAB)
    chromosomes, (positions, stops) = text.chromosomes(starts, tabs), text.integers(tabs + 1)
    wrong = ((text.bytes.take(stops) != TAB) | (stops == tabs + 1)) & (chromosomes > 0)
    if wrong.any():
        raise damaged(name, f"the position on line {above + 1 + wrong.argmax():,} is not a number")
    return loci_of(chromosomes, positions)


def _ids(text: Text) -> list[str]:
    rows = (line.split(b"\t", 3) for line in text.data.split(b"\n")[:-1])
    return [row[2].decode(errors="replace") if len(row) > 2 else "" for row in rows]


def _last_loci(text: Text, starts: Integers, loci: Integers) -> Integers:
    """Each line's END as a locus; its own locus if it has none."""
    marks = np.maximum(text.find(ord("=")) - 4, 0)
    marks = marks[text.has(marks, b"\tEND=") | text.has(marks, b";END=")]
    lines = starts.searchsorted(marks, side="right") - 1
    last = loci.copy()
    last[lines] = np.maximum(loci[lines], loci_of(loci[lines] >> 32, text.integers(marks + 5)[0]))
    return last


def _check_last_call(ending: list[bytes], columns: int, name: str) -> None:
    """With no line break after it, the last call must show by its shape that it is whole."""
    rows = [line.split(b"\t")[:columns] for line in ending]
    last = rows[-1]
    keys, values = last[FIXED_COLUMNS - 1].split(b":"), last[-1].strip().split(b":")
    if len(values) < len(keys) or not values[-1] or (keys == [b"GT"] and len(values[0]) < 3):
        raise cut_short(name)
    if keys[-1] == b"GT" or values[-1] == b".":
        return
    alike = (row for row in rows if row[8:9] == last[8:9] and b"," not in row[4] + last[4])
    cells = (cell.split(b":") for row in alike for cell in row[FIXED_COLUMNS:])
    others = [c[-1].split(b",") for c in cells if len(c) == len(keys) and c[-1] != b"."][:-1]
    numbers = values[-1].split(b",")
    if (
        len(numbers) < min(map(len, others), default=0)
        or stops_short(numbers[-1], (other[-1] for other in others))
        or (keys[-1] == b"GP" and not _sum_to_one(numbers) and any(map(_sum_to_one, others)))
    ):
        raise cut_short(name)


def _sum_to_one(chances: list[bytes]) -> bool:
    try:
        return abs(sum(map(float, chances)) - 1) <= GP_SUMS_WITHIN
    except ValueError:
        return False


def _spelling(ref_and_alts: bytes, provisional: bool) -> Spelling:
    ref, _, alts = ref_and_alts.decode(errors="replace").upper().partition("\t")
    if provisional:
        names = ref_and_alts.replace(b"\t", b",").split(b",")
        return Spelling(Style.ANY_ORDER, tuple(allele_name(name.strip(b"<>")) for name in names))
    # N>. is how copy-number callers mark two copies, which says nothing of the bases.
    if (alts == "." and ref != "N") or alts in _ANY_OTHER_ALLELE:
        return Spelling(Style.REFERENCE_BLOCK, (ref, UNSEEN if alts == "." else alts))
    return Spelling(Style.REFERENCE_FIRST, (ref, *alts.split(",")))


class KeptLines:
    """Collects VCF lines and decodes them a batch at a time."""

    def __init__(self, name: str, header: list[str], samples: list[str], wanted: Wanted) -> None:
        if not samples:
            raise GenotypeError(
                f"{name} lists variants but has no sample column, so it holds nobody's genotypes. "
                "Ask for the VCF with genotypes."
            )
        declared = {line.partition(",")[0] for line in header}
        if "##FORMAT=<ID=LEN" in declared and (
            len(samples) > 1 or "##INFO=<ID=END" not in declared
        ):
            raise GenotypeError(
                f"{name} gives the length of each person's reference blocks as LEN, which is not "
                "read here. Ask for one person's gVCF with END, or a call at each of the sites."
            )
        self._name, self._samples, self._wanted = name, samples, wanted
        self._stated_build = stated_build(header)
        # PLINK's "provisional reference": its REF is the commoner allele, or the only one seen.
        self._provisional = any(line.startswith("##INFO=<ID=PR,Number=0") for line in header)
        self._pending: list[tuple[bytes | memoryview, Integers]] = []
        self._pending_bytes = 0
        self._records: list[Records] = []
        self._store = Store()
        self._reference_calls = ReferenceCalls()

    def add(self, lines: bytes | memoryview, loci: Integers) -> None:
        if lines:
            self._pending.append((lines, loci))
            self._pending_bytes += len(lines)
        if self._pending_bytes >= _BATCH_BYTES:
            self._decode()

    def _decode(self) -> None:
        lines, each_loci = zip(*self._pending, strict=True)
        self._pending, self._pending_bytes = [], 0
        grid = Grid(b"".join(lines), FIXED_COLUMNS + len(self._samples))
        loci = np.concatenate(each_loci)
        if not grid.is_regular or grid.rows != len(loci):
            raise damaged(self._name, "its lines differ in their number of columns")
        codes, texts = grid.coded(grid.span(3)[0], grid.span(4)[1])
        spellings = [_spelling(text, self._provisional) for text in texts]
        layout = Layout.of(codes, spellings)
        names = grid.strings(*grid.span(2)) if self._wanted.needs_names else None
        records = Records.of(loci, names, codes, spellings, layout.rows)
        filter_codes, filters = grid.coded(*grid.span(6))
        filtered = ~np.array([passes(text) for text in filters], dtype=bool)[filter_codes]
        try:
            counts = decode_calls(grid, layout, records.is_block, filtered)
        except ValueError:
            raise damaged(self._name, "a genotype does not fit its line's FORMAT or ALT") from None
        self._count_reference_calls(counts, layout, filtered)
        last = loci
        if records.is_block.any():
            last = np.where(records.is_block, _last_loci(grid, grid.span(0)[0], loci), loci)
        rows = layout.rows + self._store.add(counts)
        self._records.append(replace(records, last=last, rows=rows, filtered=filtered))

    def _count_reference_calls(self, counts: Matrix, layout: Layout, filtered: Flags) -> None:
        first = run_starts(layout.record)[~filtered]
        copies = counts[first]
        is_reference = np.where(layout.allele[first, None] == 0, copies > 1.5, copies < 0.5)
        known, tally = called(copies), self._reference_calls
        anyone = (is_reference & known).any(axis=1)
        tally.rows += len(first)
        tally.for_anyone += int(np.count_nonzero(anyone))
        tally.for_everyone += int(np.count_nonzero(anyone & (is_reference | ~known).all(axis=1)))
        tally.called += int(np.count_nonzero(known.any(axis=1)))
        tally.with_no_call += int(np.count_nonzero(~known.all(axis=1)))
        tally.imputed += len(first) * (counts.dtype != np.uint8)

    def file(self, format_name: str, variants: int) -> GenotypeFile:
        """What was collected, once the stream has ended."""
        if self._pending:
            self._decode()
        records = Records.joined(self._records)
        has_blocks = bool((records.is_block & (records.last > records.loci)).any()) or any(
            spelling.style == Style.REFERENCE_BLOCK and spelling.alleles[1] != UNSEEN
            for spelling in records.spellings
        )
        return GenotypeFile(
            self._name,
            f"g{format_name}" if has_blocks else format_name,
            self._samples,
            variants,
            records,
            self._store,
            self._stated_build,
            self._reference_calls,
            has_blocks,
        )
