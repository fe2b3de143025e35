"""PGS Catalog scoring files, and the header keys by which a trained score carries its reference."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import ScoreError
from prs_core.genotypes.alleles import on_other_strand
from prs_core.genotypes.containers import Lines, Member
from prs_core.genotypes.landmarks import prs313_sites
from prs_core.genotypes.reading import MIN_OTHER_STRAND
from prs_core.genotypes.sites import (
    UNSTATED_BUILD,
    Coordinates,
    SiteAlleles,
    Sites,
    Wanted,
    build_named_in,
    split_lines,
)
from prs_core.scores.builtin import built_in
from prs_core.scores.catalog_rows import Rows, read_rows
from prs_core.scores.published import ANCESTRIES
from prs_core.scores.score import (
    LOADED,
    OUTCOMES,
    Outcome,
    Reference,
    Score,
    ScoreCard,
    ancestry_code,
    stated_reference,
)
from prs_core.wording import counted, listing

Header = Mapping[str, str]
_HEADER_LINES_LIMIT = 1000
_LARGEST_WEIGHT = 1_000_000
_FORMAT_1_KEYS = {
    "original_genome_build": "genome_build",
    "number_of_variants": "variants_number",
    "reported_trait": "trait_reported",
}
_RATIO = re.compile(r"(or|hr|rr|or/hr|(odds|hazard)[ _]?ratios?( ?\([oh]r\))?)", re.IGNORECASE)
_BASES = re.compile(r"[ACGT]+")


def read_catalog(member: Member) -> Score:
    """Rows that plain genotypes cannot score stay in the score as variants that no file has."""
    lines = Lines(member)
    header, heading = _read_header(lines)
    group = ANCESTRIES[ancestry_code(header.get("reference_ancestry") or "EUR")]
    own = f"allelefrequency_effect_{group.lower().replace(' ', '_')}"
    rows, pairs, types = read_rows(lines, heading, own if "reference_ancestry" in header else "")
    notes: list[str] = []
    lacks_rows = _lacks_rows(header, len(rows.codes), lines, notes)
    weights = _log_weights(rows, types or {header.get("weight_type", "NR")}, member.name, notes)
    unusable = _unusable(rows, pairs, header, member.name, notes)
    stepped, steps = _steps(rows, weights, member.name, notes)
    weights[stepped] = 0
    if not (np.isfinite(weights).all() and np.isfinite(steps).all()):
        lacking = np.append(
            np.flatnonzero(~np.isfinite(weights)), stepped[~np.isfinite(steps).all(1)]
        )
        raise ScoreError(f"{member.name}: variant {lacking.min() + 1:,} of the file has no weight.")
    if max(np.abs(weights).max(), np.abs(steps).max(initial=0)) > _LARGEST_WEIGHT:
        raise ScoreError(f"{member.name} has a weight beyond {_LARGEST_WEIGHT:,}, which cannot be.")
    if ((rows.frequencies < 0) | (rows.frequencies > 1)).any():
        raise ScoreError(f"{member.name}: allele frequencies must be proportions, from 0 to 1.")
    sites = _sites(rows, pairs, unusable, header, member.name)
    if guessed := int(
        np.count_nonzero(np.array([not other for _, other in pairs])[rows.codes] & ~unusable)
    ):
        notes.append(f"{counted(guessed, 'variant')} will match on the effect allele alone.")
    score = _described(header, member.name, sites, weights, rows.frequencies, notes)
    return replace(score, stepped=stepped, steps=steps, lacks_rows=lacks_rows)


def research_score(
    header: Header,
    name: str,
    *,
    ids: Sequence[str],
    chrom: Sequence[str],
    pos: Sequence[int],
    effect: Sequence[str],
    other: Sequence[str],
    frequencies: Sequence[float] | Floats,
    importance: Sequence[float] | Floats,
    predict: Callable[[Floats], Floats],
) -> Score:
    """A trained score that is not a sum. `header` has the keys of a scoring file's header."""
    alleles = (SiteAlleles(*pair, None) for pair in zip(effect, other, strict=True))
    build = build_named_in(header.get("genome_build", "")) or UNSTATED_BUILD
    sites = Sites(np.array(ids, dtype=object), {build: Coordinates.listed(chrom, pos, alleles)})
    header = {**header, "research_score": "true"}
    weights, f = np.array(importance, np.float64), np.array(frequencies, np.float64)
    return replace(_described(header, name, sites, weights, f, []), predict=predict)


def _read_header(lines: Lines) -> tuple[dict[str, str], str]:
    """The header's values by their format 2 keys, and the row of headings."""
    header: dict[str, str] = {}
    for _ in range(_HEADER_LINES_LIMIT):
        line = lines.take().decode(errors="replace")
        if line.lstrip('"').startswith("#") and "=" in line:
            key, _, value = line.strip('\t\n,; "').partition("=")
            key = "_".join(key.lstrip("#").lower().split())
            key = _FORMAT_1_KEYS.get(key, key)
            repeated = key == "card" and key in header
            header[key] = f"{header[key]}\n{value.strip()}" if repeated else value.strip()
        elif re.search(r"effect[_ ]allele", line, re.IGNORECASE) and not line.startswith("##"):
            return header, line.lstrip("#")
    raise ScoreError(
        f"{lines.name} is not a PGS Catalog scoring file: it has no column effect_allele."
    )


def _is_research(header: Header) -> bool:
    return header.get("research_score", "").lower() == "true"


def _lacks_rows(header: Header, rows: int, lines: Lines, notes: list[str]) -> bool:
    stated = header.get("variants_number", "")
    if not stated.isdecimal() or len(stated) > 18 or int(stated) == rows:
        return False
    problem = f"{lines.name} has {counted(rows, 'variant')}, but its header says {int(stated):,}."
    if "reference_sd" in header or (lines.unterminated and rows < int(stated)):
        raise ScoreError(f"{problem} It was cut short or changed: get the whole file again.")
    notes.append(f"{problem} It may be cut short.")
    return rows < int(stated)


def _log_weights(rows: Rows, types: set[str], name: str, notes: list[str]) -> Floats:
    weights = rows.weights.copy()
    given = weights[~np.isnan(weights)]
    if any("over expected" in kind.lower() for kind in types):
        raise ScoreError(f"{name} has weights that are multiplied, not summed. It cannot be used.")
    ratios = [bool(_RATIO.fullmatch(kind)) for kind in types]
    if any(ratios) and (rows.steps > 0).any() and not (rows.steps <= 0).any():
        raise ScoreError(f"{name} gives its per-dosage weights as ratios. Make them logs.")
    if not len(given) or given.min() <= 0:
        return weights
    if any(ratios) and not all(ratios):
        raise ScoreError(
            f"{name} mixes odds ratios with other kinds of weight. Make them all logs."
        )
    if all(ratios) and not np.allclose(np.exp(np.minimum(weights, 50)), rows.ratios, rtol=0.01):
        notes.append("The weights were ratios; their logarithms are used.")
        return np.log(weights)
    if types == {"NR"} and given.min() > 0.5 and given.max() < 2:
        notes.append("All weights lie between 0.5 and 2: check that they are not odds ratios.")
    return weights


def _unusable(
    rows: Rows, pairs: list[tuple[str, str]], header: Header, name: str, notes: list[str]
) -> Flags:
    # A score trained here names alleles as its study did, which need not be in bases.
    plain = [_is_research(header) or bool(e and _BASES.fullmatch(e + o)) for e, o in pairs]
    unusable = rows.compound | ~np.array(plain)[rows.codes]
    if unusable.all():
        raise ScoreError(f"{name} has no variant that can be scored from plain genotypes.")
    if len(left := np.flatnonzero(unusable)):
        names = split_lines(rows.names.tobytes())
        shown = [
            names[row] or pairs[rows.codes[row]][0] or f"variant {row + 1}" for row in left[:12]
        ]
        more = [f"{len(left) - 12:,} more"] if len(left) > 12 else []
        notes.append(
            f"{counted(len(left), 'row')} cannot be scored from plain genotypes (haplotypes, "
            f"interactions, conditions, HLA alleles) and count as missing: {listing(shown + more)}."
        )
    return unusable


def _steps(rows: Rows, weights: Floats, name: str, notes: list[str]) -> tuple[Integers, Floats]:
    if (both := rows.dominant & rows.recessive).any():
        raise ScoreError(f"{name}: variant {both.argmax() + 1:,} is both dominant and recessive.")
    per_dosage: Flags = np.count_nonzero(~np.isnan(rows.steps), axis=1) > 0
    if (per_dosage & ~np.isnan(weights)).any():
        notes.append("Where a row has both kinds of weight, its per-dosage weights are used.")
    stepped = np.flatnonzero(per_dosage | rows.dominant | rows.recessive)
    steps = weights[stepped, None] * np.where(rows.dominant[stepped, None], [0, 1, 1], [0, 0, 1])
    if per_dosage.any():
        steps[per_dosage[stepped]] = rows.steps[per_dosage]
    return stepped, steps


def _sites(
    rows: Rows, pairs: list[tuple[str, str]], unusable: Flags, header: Header, name: str
) -> Sites:
    """An author's positions count only if their build is stated. Harmonised ones come first."""
    authors = build_named_in(header.get("genome_build", ""))
    harmonised = build_named_in(header.get("hmpos_build", ""))
    placed = {harmonised: rows.harmonised_loci} if harmonised and rows.harmonised_loci.any() else {}
    if authors and rows.loci.any():
        placed.setdefault(authors, rows.loci)
    lines = rows.names.tobytes()
    ids = np.where(unusable, "", split_lines(lines)) if unusable.any() else lines
    if not placed:
        loci = rows.loci * _is_research(header)
        if not (loci.any() or (split_lines(lines).astype(bool) & ~unusable).any()):
            raise ScoreError(
                f"{name} has no rsIDs, and no positions in a stated build. Use the Catalog's "
                "harmonised file, or add a first line #genome_build=GRCh37 or GRCh38."
            )
        placed = {UNSTATED_BUILD: loci}
    alleles = [SiteAlleles(effect, other, None) for effect, other in pairs]
    builds = {
        build: _with_known_references(Coordinates(loci * ~unusable, rows.codes, alleles), build)
        for build, loci in placed.items()
    }
    return Sites(ids, builds)


def _with_known_references(place: Coordinates, build: str) -> Coordinates:
    """Many breast cancer scores share sites with ours, where the reference allele is known."""
    lists = [built_in("prs77").sites, prs313_sites()]
    at = {
        locus: known.alleles[code]
        for known in (sites.coordinates(build) for sites in lists)
        for locus, code in zip(known.loci.tolist(), known.codes, strict=True)
    }
    codes, alleles, turned = place.codes.copy(), list(place.alleles), 0
    for site in np.flatnonzero(Wanted(lists).at(place.loci)):
        ours, theirs = alleles[codes[site]], at.get(place.loci[site])
        for named in (ours, on_other_strand(ours)):
            if theirs and {named.effect, named.other} == {theirs.effect, theirs.other}:
                is_reference = theirs.effect_is_reference == (named.effect == theirs.effect)
                codes[site] = len(alleles)
                alleles.append(ours._replace(effect_is_reference=is_reference))
                turned += named != ours
                break
    return Coordinates(place.loci, codes, alleles, turned >= MIN_OTHER_STRAND)


def _number(header: Header, key: str, name: str) -> float | None:
    try:
        return float(header[key]) if header.get(key) else None
    except ValueError:
        raise ScoreError(f"{name}: #{key} in the header is not a number.") from None


def _described(
    header: Header, name: str, sites: Sites, weights: Floats, frequencies: Floats, notes: list[str]
) -> Score:
    mean, sd, odds_ratio, auc = (
        _number(header, key, name)
        for key in ("reference_mean", "reference_sd", "odds_ratio_per_sd", "auc")
    )
    reference = Reference(frequencies)
    if sd is not None:
        mean = float(2 * frequencies @ weights) if mean is None else mean
        ancestry = header.get("reference_ancestry") or None
        reference = stated_reference(frequencies, ancestry, mean, sd, odds_ratio)
    outcome = header.get("outcome") or "overall"
    if outcome not in OUTCOMES:
        raise ScoreError(f"{name}: #outcome in the header must be {listing(OUTCOMES, 'or')}.")
    about = {"Trait": header.get("trait_reported"), "Licence": header.get("license")}
    about["AUC"] = None if auc is None else f"{auc:.3f}"
    facts = [f"{title}: {value}" for title, value in about.items() if value]
    card = ScoreCard(
        name=LOADED,
        label=header.get("pgs_name") or header.get("pgs_id") or name,
        citation=header.get("citation", ""),
        variants=len(sites),
        outcome=outcome,
        research=_is_research(header),
        notes=(*facts, *header.get("card", "").splitlines(), *notes),
    )
    references = {reference.ancestry: reference} if reference.ancestry else {}
    return Score(card, sites, {outcome: Outcome(weights, reference, references)})
