"""The score lab's inputs: the example, or a researcher's own study and settings."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from pages.common import display, state
from pages.common.hosting import mode
from pages.common.uploads import Picked, pick_files
from prs_core.errors import InputError
from prs_core.progress import Progress
from prs_core.scores.published import ANCESTRIES
from prs_core.training.methods.registry import METHODS
from prs_core.training.settings import SUBTYPE_WAYS, Settings

if TYPE_CHECKING:
    from prs_core.training.result import Training

Work = Callable[[Progress], "Training"]
_NO_JOIN, _JOIN_FILE = "None", "A scoring file"
_finished_example: list["Training"] = []


def chosen_work() -> Work | None:
    """Draw the inputs. Gives the job to run when a button has just asked for one."""
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**Try it first.** A synthetic study, with effects far larger than real ones, goes "
            "through every method beside PRS313.",
            width="stretch",
        )
        if st.button("Run the example study", type="primary", icon=":material/play_arrow:"):
            return _example
    if mode.current().demo:
        return None
    st.subheader("Your own study")
    genotypes, phenotypes = _files()
    columns = _columns(phenotypes)
    choices = _main_choices(columns)
    with st.expander("More settings"):
        choices |= _further_choices()
    with st.expander("Boosted trees and the gene map"):
        choices |= _tree_choices(columns)
    if st.button("Train", icon=":material/model_training:", type="primary"):
        with display.input_errors():
            if not genotypes or not phenotypes:
                raise InputError("Add the genotype files and the phenotype table first.")
            return partial(_own, genotypes, phenotypes, Settings(**choices))
    return None


def _example(progress: Progress) -> "Training":
    """It is synthetic and always the same, so one run serves every later click and visitor."""
    if not _finished_example:
        _finished_example[:] = [_train_example(progress)]
    return _finished_example[0]


def _train_example(progress: Progress) -> "Training":
    from prs_core.simulation.study import EXAMPLE_FACTORS, example_study
    from prs_core.training.run import train

    progress(0, "Simulating the study")
    study = example_study(seed=1)
    settings = Settings(
        methods=tuple(METHODS),
        adjust=("age", "study"),
        thresholds=(1e-5, 1e-4, 1e-3, 0.01),
        factors=EXAMPLE_FACTORS,
        genes=study.genes,
        edges=study.edges,
    )
    return train(study.genotypes, study.phenotypes, settings, progress)


def _own(
    genotypes: Picked, phenotypes: Picked, settings: Settings, progress: Progress
) -> "Training":
    from prs_core.training.run import train

    return train(genotypes.sources, phenotypes.sources[0], settings, progress)


def _kept(name: str) -> dict[str, Any]:
    return {"key": f"lab-{name}", "persist_state": "session"}


def _files() -> tuple[Picked, Picked]:
    from prs_core.tables.sheets import LIMIT_MB

    left, right = st.columns(2)
    with left:
        genotypes = pick_files(
            "Genotypes",
            "lab-genotypes",
            several=True,
            by_path=True,
            help="PLINK (.bed, .bim and .fam together), PLINK 2, BGEN, VCF or a dosage table.",
        )
    with right:
        phenotypes = pick_files(
            "Phenotype table",
            "lab-phenotypes",
            limit_mb=LIMIT_MB,
            by_path=True,
            help="A CSV file or workbook with `id` and `case` (1 or 0). It may have `er_status`, "
            "`split` (train, validation or test) and any covariates.",
        )
    return genotypes, phenotypes


def _columns(phenotypes: Picked) -> list[str]:
    """The table's columns that could be covariates."""
    if phenotypes:
        from prs_core.training.phenotypes import read_phenotype_table

        with display.input_errors():
            return state.remembered(
                "lab-columns",
                phenotypes.identity,
                lambda: read_phenotype_table(phenotypes.sources[0]).unused,
            )
    return []


def _column_picker(label: str, name: str, columns: list[str], text: str) -> tuple[str, ...]:
    kept = _kept(f"{name}-{hash(tuple(columns))}")
    hint = "None" if columns else "Add the phenotype table first"
    return tuple(st.multiselect(label, columns, placeholder=hint, help=text, **kept))


def _main_choices(columns: list[str]) -> dict[str, Any]:
    methods = st.pills(
        "Methods",
        list(METHODS),
        selection_mode="multi",
        default=list(Settings.methods),
        format_func=lambda name: METHODS[name].label,
        help="\n".join(f"- {each.label}: {each.paper}" for each in METHODS.values()),
        **_kept("methods"),
    )
    left, middle, right = st.columns([2, 1, 1])
    with left:
        text = "Such as age and study. Principal components are computed and added."
        adjust = _column_picker("Adjust for", "adjust", columns, text)
    ancestry = middle.selectbox(
        "The study's ancestry",
        ["auto", *ANCESTRIES],
        format_func=lambda code: ANCESTRIES.get(code, "Estimate it"),
        help="The score gives percentiles against this group only.",
        **_kept("ancestry"),
    )
    outside = right.selectbox(
        "Join with",
        [_NO_JOIN, "PRS313", _JOIN_FILE],
        help="Also combine each additive score with an outside one, as in Gao 2022.",
        **_kept("join"),
    )
    sources: tuple[Any, ...] = () if outside == _NO_JOIN else (outside.lower(),)
    if outside == _JOIN_FILE:
        sources = pick_files("PGS Catalog file, or a table of weights", "lab-outside").sources
    join = {"overall": sources[0]} if sources else {}
    return {"methods": tuple(methods), "adjust": adjust, "ancestry": ancestry, "join": join}


def _further_choices() -> dict[str, Any]:
    first, second, third = st.columns(3)
    call_rate = first.number_input(
        "Least call rate, %", value=100 * Settings.call_rate, step=0.5, **_kept("call-rate")
    )
    frequency = second.number_input(
        "Least minor allele frequency, %",
        value=100 * Settings.minor_frequency,
        step=0.5,
        **_kept("frequency"),
    )
    components = third.number_input(
        "Principal components", value=None, step=1, placeholder="Automatic", **_kept("components")
    )
    way = first.selectbox(
        "Subtype weights",
        ["best", *SUBTYPE_WAYS],
        format_func=lambda name: "Best in validation" if name == "best" else name.capitalize(),
        help="Mavaddat's four ways from an overall score to the ER subtypes.",
        **_kept("subtype-weights"),
    )
    size = second.number_input(
        "Variants in Hou's panel", value=Settings.panel_size, **_kept("panel")
    )
    seed = third.number_input("Seed", value=Settings.seed, **_kept("seed"))
    thresholds = st.pills(
        "p-value thresholds for forward selection",
        [*Settings.thresholds, 0.1],
        selection_mode="multi",
        default=list(Settings.thresholds),
        format_func=lambda p: f"{p:.5f}".rstrip("0"),
        **_kept("thresholds"),
    )
    return {
        "call_rate": call_rate / 100,
        "minor_frequency": frequency / 100,
        "components": components,
        "subtype_weights": way,
        "panel_size": size,
        "seed": seed,
        "thresholds": tuple(thresholds),
    }


def _tree_choices(columns: list[str]) -> dict[str, Any]:
    grid = st.radio(
        "Search",
        ["quick", "full"],
        format_func={"quick": "Quick", "full": "The paper's full grid (hours to days)"}.get,
        horizontal=True,
        **_kept("grid"),
    )
    text = "The trees search these beside the variants. With no group, they take the covariates."
    factors, files = {}, {}
    for number, side in enumerate(st.columns(2), 1):
        with side:
            label = f"Risk factors, group {number}"
            if chosen := _column_picker(label, f"group-{number}", columns, text):
                factors[f"group {number}"] = chosen
    labels = {"genes": "Genes (GTF or BED)", "edges": "Gene interactions (pairs, or BioGRID)"}
    for (name, label), side in zip(labels.items(), st.columns(2), strict=True):
        with side:
            files[name] = next(iter(pick_files(label, f"lab-{name}", by_path=True).sources), None)
    return {"grid": grid, "factors": factors, **files}
