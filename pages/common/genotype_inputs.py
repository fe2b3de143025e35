"""The inputs that turn genotype files into scores, for one patient or for a cohort."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from pages.common import display, state
from pages.common.display import literal
from pages.common.uploads import Picked, pick_files
from prs_core.errors import InputError, WholeGenomeQuestionError
from prs_core.scores.genotyped import Genotyped, read_genotypes
from prs_core.scores.loading import load_score
from prs_core.scores.published import ANCESTRIES, AUTO
from prs_core.scores.score import LOADED, Score, with_reference
from prs_core.scores.scoring import ScoredPeople, score_people

if TYPE_CHECKING:
    from prs_core.sources import Source

ANCESTRY_CHOICES = {AUTO: "Estimated from the genotypes", **ANCESTRIES}
_BUILT_IN = {"PRS313": "prs313", "PRS77 (European ancestry only)": "prs77"}
_FROM_FILE = "A score from a file"
_KEPT: dict[str, Any] = {"persist_state": "session"}
_REPORTS_SHOWN = 20
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Chosen:
    """A score, and what tells it from any other choice."""

    score: Score
    identity: tuple[object, ...]
    stated: tuple[object, ...] = ()
    """The reference that was typed for it. Changing that reads no file again."""


@dataclass(frozen=True)
class Read:
    """Files matched to a score, and what tells them from any other reading."""

    groups: list[Genotyped]
    identity: tuple[object, ...]


def genotype_files(key: str) -> Picked:
    return pick_files(
        "Genotype files",
        f"{key}-files",
        several=True,
        by_path=True,
        help="Raw data from 23andMe, AncestryDNA, MyHeritage, FamilyTreeDNA or Living DNA; an "
        "Illumina final report; VCF, gVCF or BCF; PLINK or BGEN (all files of the set); or a "
        "dosage table. Zipped, gzipped or split by chromosome, in GRCh37 or GRCh38.",
    )


def _attempt(key: str, depends_on: object, compute: Callable[[], _Result]) -> _Result | InputError:
    """As `state.remembered`, and a refusal is remembered too: a genome is not read twice for it."""

    def result_or_refusal() -> _Result | InputError:
        try:
            return compute()
        except InputError as error:
            return type(error)(str(error))  # without the traceback, which holds the file

    return state.remembered(key, depends_on, result_or_refusal)


def _shown(result: _Result | InputError) -> _Result | None:
    if isinstance(result, InputError):
        st.error(literal(result), icon=":material/error:")
        return None
    return result


def choose_score(key: str) -> Chosen | None:
    """A built-in score, one from the score lab, or a file with its reference."""
    trained = {f"Trained: {n}": f for n, f in st.session_state.get("trained_scores", {}).items()}
    choice = st.selectbox(
        "Score",
        [*_BUILT_IN, *trained, _FROM_FILE],
        key=f"{key}-score",
        help="PRS313 can be placed for every ancestry. Any PGS Catalog scoring file can be loaded.",
        **_KEPT,
    )
    if choice in _BUILT_IN:
        return Chosen(load_score(_BUILT_IN[choice]), (choice,))
    source: Source
    if choice == _FROM_FILE:
        picked = pick_files("PGS Catalog file or trained score", f"{key}-score-file", by_path=True)
        if not picked:
            return None
        source, identity = picked.sources[0], picked.identity
    else:
        source, identity = trained[choice], (hash(trained[choice]),)
    score = _shown(_attempt(f"{key}-loaded", identity, lambda: load_score(source)))
    return _with_stated_reference(Chosen(score, identity), key) if score else None


def _with_stated_reference(chosen: Chosen, key: str) -> Chosen | None:
    score = chosen.score
    assert score.card.name == LOADED
    about = [f"{score.label}: {score.card.variants:,} variants.", score.card.citation]
    st.caption("\n".join(f"- {literal(line)}" for line in (*about, *score.card.notes) if line))
    if score.shown.references:
        return chosen
    st.caption(
        "For a percentile, state the raw score's mean and SD in unaffected women of one ancestry. "
        "For a risk, add its odds ratio per SD."
    )
    # Figures typed for one score must never be applied to the next.
    key, known = f"{key}-{hash(chosen.identity)}", score.shown.default
    ancestry = st.selectbox(
        "Reference ancestry",
        ANCESTRIES,
        index=None,
        format_func=ANCESTRIES.__getitem__,
        key=f"{key}-reference",
        **_KEPT,
    )
    figures: dict[str, float | None] = {}
    if not known.sd > 0:
        labels = {"mean": "Mean", "sd": "SD", "odds_ratio": "OR per SD"}
        for (name, label), column in zip(labels.items(), st.columns(3), strict=True):
            figures[name] = column.number_input(
                label, value=None, format="%g", key=f"{key}-{name}", **_KEPT
            )
    if ancestry is None or None in (figures.get("mean", 0), figures.get("sd", 0)):
        return chosen
    with display.input_errors():
        stated = with_reference(score, ancestry=ancestry, **figures)
        return Chosen(stated, chosen.identity, (ancestry, *figures.values()))
    return None


def read_files(key: str, picked: Picked, chosen: Chosen) -> Read | None:
    """Read with progress, asking whether a list of variants is a whole genome. None until done."""

    def read(name: str, whole_genome: bool | None) -> Read | InputError:
        identity = (picked.identity, chosen.identity, whole_genome)

        def compute() -> Read:
            with display.progress_bar() as progress:
                groups = read_genotypes(
                    picked.sources, chosen.score, whole_genome=whole_genome, progress=progress
                )
            return Read(groups, identity)

        return _attempt(f"{key}-{name}", identity, compute)

    result = read("read", None)
    if isinstance(result, WholeGenomeQuestionError):
        st.info(literal(result), icon=":material/help:")
        answer = st.radio(
            "Is it a whole genome?",
            (True, False),
            index=None,
            format_func=lambda yes: "Yes" if yes else "No: an exome, a panel or not known",
            key=f"{key}-whole-{hash(picked.identity)}",
            horizontal=True,
            **_KEPT,
        )
        if answer is None:
            return None
        result = read("answered", answer)
    if (done := _shown(result)) is None:
        return None
    groups = [g if g.score is chosen.score else replace(g, score=chosen.score) for g in done.groups]
    return Read(groups, (*done.identity, chosen.stated))


def forget_reading(key: str) -> None:
    """Drop the genotypes that were read, once their files are gone."""
    for name in ("read", "answered", "scored", "fates"):
        st.session_state.pop(f"{key}-{name}", None)


def scored_people(key: str) -> ScoredPeople | None:
    """The upload, the choice of score and ancestry, and the match report, for a cohort."""
    picked = genotype_files(key)
    if not picked:
        forget_reading(key)
        return None
    chosen = choose_score(key)
    ancestry = st.selectbox(
        "Ancestry",
        ANCESTRY_CHOICES,
        format_func=ANCESTRY_CHOICES.__getitem__,
        key=f"{key}-ancestry",
        help="Whom each woman's score is compared with. Name one only if it is true of them all.",
        **_KEPT,
    )
    read = chosen and read_files(key, picked, chosen)
    if not read:
        return None

    def compute() -> ScoredPeople:
        with display.progress_bar() as progress:
            return score_people(read.groups, ancestry, progress)

    scored = _shown(_attempt(f"{key}-scored", (read.identity, ancestry), compute))
    if scored:
        with st.expander("Match report", expanded=any(report.notes for report in scored.reports)):
            display.bullets([line for r in scored.reports[:_REPORTS_SHOWN] for line in r.lines()])
            if (more := len(scored.reports) - _REPORTS_SHOWN) > 0:
                st.caption(f"The download also covers the other {more:,} sets of files.")
            fates = state.remembered(f"{key}-fates", read.identity, scored.variant_fates)
            display.download_table(fates, "variant-fates", "Each variant's fate")
    return scored
