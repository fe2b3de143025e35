"""Starting a family: from counts of relatives, or from a file."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from pages.common import display, state, uploads
from pages.common.display import input_errors, literal
from pages.common.family import family_edits
from pages.common.hosting import mode
from prs_core.fields import patient
from prs_core.pedigree import checks, editing
from prs_core.pedigree.family import Pedigree
from prs_core.pedigree.formats import patient_answers, read_families
from prs_core.scores.laboratory import laboratory_genetics
from prs_core.wording import capital, counted

_LIMIT_MB = 20


def show() -> None:
    """The two ways to start."""
    _from_counts()
    st.subheader("Or open a pedigree file")
    with input_errors():
        _from_file()


def _from_counts() -> None:
    st.write(
        "How many does she have, living or dead? Her parents and grandparents are added for you, "
        "and anyone else can be added afterwards."
    )
    kinds = list(editing.COUNTED)
    counts = {}
    for row in (kinds[:4], kinds[4:]):
        for column, kind in zip(st.columns(4), row, strict=True):
            counts[kind] = column.number_input(
                capital(kind),
                value=None,
                step=1,
                placeholder="None",
                key=state.key(f"family-count-{kind}"),
                persist_state="session",
            )
    with st.container(horizontal=True):
        draw = st.button("Draw three generations", type="primary")
        st.button(
            "Her relatives are not known",
            help="For an adopted woman, or for a known carrier's risk without a family history.",
            on_click=family_edits.keep,
            args=(editing.alone(),),
        )
    if draw:
        with input_errors():
            given = {kind: count or 0 for kind, count in counts.items()}
            mode.check_demo_limit(sum(given.values()), "relatives")
            family_edits.keep(editing.three_generations(given))
            st.rerun()


def offer_to_carrier() -> None:
    """For a screen of results: a BRCA1/2 carrier with no pedigree is one click from her risk."""
    st.button(
        "Show her BRCAPRO risk as a carrier",
        type="primary",
        help="Starts a pedigree of her alone. Enter any removal of her ovaries on Family.",
        on_click=family_edits.keep,
        args=(editing.alone(),),
    )


def _from_file() -> None:
    picked = uploads.pick_files(
        "CanRisk, BOADICEA, BayesMendel or breast-risk pedigree",
        state.key("family-file"),
        limit_mb=_LIMIT_MB,
    )
    if not picked:
        return
    families = state.remembered(
        state.key("family-read"), picked.identity, lambda: read_families(picked.sources[0])
    )
    place: int | None = 0
    if len(families) > 1:
        place = st.selectbox(
            f"Which of the {len(families):,} families is hers?",
            range(len(families)),
            index=None,
            format_func=lambda place: families.ids[place],
            key=state.key(f"family-which-{picked.identity}"),
        )
    if place is None:
        return
    if problem := checks.problems(families.take(slice(place, place + 1)))[0]:
        st.error(literal(f"This family is impossible: {problem}."), icon=":material/error:")
        return
    answers = patient_answers(families.headers[place]) if families.headers else {}
    _offer(
        editing.with_both_parents(families.pedigree(place)), answers, f"{picked.identity}{place}"
    )


def _offer(pedigree: Pedigree, answers: dict[str, float | str], identity: str) -> None:
    """Show what the file would add to the visit, and add it on request."""
    visit, her = state.current(), pedigree[pedigree.counselee]
    if her.age is not None:
        answers = {"age": float(her.age)} | answers
        pedigree = pedigree.with_person(replace(her, age=None))
    z = answers.pop("prs_z", None)
    st.write(f"A family of {counted(len(pedigree.people), 'person', 'people')}.")
    if answers:
        display.table([_answer_row(name, value, visit.history) for name, value in answers.items()])
    genetics = visit.genetics
    if z is not None and genetics is not None:
        st.info(
            f"The file's polygenic z-score of {z:g} is ignored: the visit already has a score. "
            "If that one is not hers, first remove it on Genotypes.",
            icon=":material/info:",
        )
    elif z is not None and (ancestry := _score_ancestry(float(z), identity)):
        genetics = laboratory_genetics(ancestry, z=float(z), is_hers=True)
    if st.button("Use this family", type="primary"):
        with family_edits.one_step():
            history = answers | dict(visit.history)
            state.update(pedigree=pedigree, history=history, genetics=genetics)
        del st.session_state[state.key("family-file")]
        st.rerun()


def _answer_row(
    name: str, value: float | str, history: Mapping[str, float | str]
) -> dict[str, str]:
    kept = history.get(name, value)
    return {
        "Question": patient.FIELDS[name].label,
        "In the file": patient.answer_text(name, value),
        "Will be": "Used"
        if kept == value
        else f"Ignored: her history has {patient.answer_text(name, kept)}",
    }


def _score_ancestry(z: float, identity: str) -> str | None:
    """Ask what the file does not say of its polygenic score. None leaves the score out."""
    st.info(
        f"The file holds a polygenic z-score of {z:g}, but says neither which score it is nor "
        "whom it was standardised for. It is used only if you confirm both.",
        icon=":material/info:",
    )
    field = patient.choice("prs_ancestry")
    ancestry = st.selectbox(
        "The ancestry that it was standardised for",
        field.values,
        index=None,
        format_func=field.labels.__getitem__,
        placeholder="Not known",
        key=state.key(f"family-score-ancestry-{identity}"),
    )
    confirmed = st.checkbox(
        "It is PRS313, and that ancestry is hers", key=state.key(f"family-score-hers-{identity}")
    )
    return ancestry if confirmed else None
