"""The inputs for one member of the family."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.common import state
from pages.common.family import family_edits as edits
from pages.common.family.family_edits import bound
from prs_core.pedigree import editing, kinship
from prs_core.pedigree.family import (
    EVENTS,
    GENES,
    MARKERS,
    MODELLED_GENES,
    UNKNOWN,
    Ancestry,
    Gene,
    GeneTest,
    Pedigree,
    Person,
    gene_name,
)
from prs_core.wording import capital

_ANCESTRIES = {
    "non_ashkenazi": "Not Ashkenazi",
    "ashkenazi": "Ashkenazi Jewish",
    "italian": "Italian",
}
_RESULTS = ("untested", "negative", "positive", "uncertain")
_OTHER_SEX_ONLY = {"female": ("prostate_age",), "male": ("ovarian_age", "oophorectomy_age")}
_SHORT = {
    "contralateral_age": "Other breast too",
    "mastectomy_age": "Breasts removed",
    "oophorectomy_age": "Ovaries removed",
}
_MARKER_LABELS = ("ER", "PR", "HER2", "CK14", "CK5/6")


def show(pedigree: Pedigree, who: str) -> None:
    """The usual questions first, and the rarer ones a click away."""
    person, labels = pedigree[who], kinship.labels(pedigree)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.selectbox(
            "Person",
            list(labels),
            format_func=lambda other: capital(labels[other]),
            help="Choose here, or click in the drawing.",
            # The list's labels change with the family, and the browser would keep the old one.
            **bound(f"person-{hash(tuple(labels.items()))}", who, edits.select),
        )
        number_input(person, "age", "Age at death" if person.dead else "Age now", width=100)
    st.checkbox("Dead", **_field(person, "dead"))
    _events(person)
    for gene in MODELLED_GENES:
        _result(person, gene)
    with st.expander("Other genes, markers, name, twins"):
        _other_genes(person)
        _details(pedigree, person, labels)


def number_input(
    person: Person, field: str, label: str, *, place: str = "", **options: Any
) -> None:
    """A whole number that may be unknown. For an event, an empty box is an unknown age."""
    empty = UNKNOWN if field in EVENTS else None
    value = getattr(person, field)
    st.number_input(
        label,
        value=None,
        step=1,
        placeholder="Unknown",
        **bound(
            f"{place}-{person.id}-{field}",
            None if value == empty else value,
            lambda number: edits.change(person.id, **{field: empty if number is None else number}),
        ),
        **options,
    )


def ancestry_input(
    label: str, value: Ancestry | None, on_change: Callable[[Any], None], *, of: str = ""
) -> None:
    """A choice of the ancestries that have their own BRCA1/2 frequencies."""
    st.selectbox(
        label,
        list(_ANCESTRIES),
        index=None,
        format_func=_ANCESTRIES.__getitem__,
        placeholder="Not stated",
        help="BRCA1/2 variants are about twenty times as common in people of Ashkenazi descent.",
        **bound(f"{of}-{label}", value, on_change),
    )


def _field(person: Person, field: str) -> dict[str, Any]:
    return bound(
        f"{person.id}-{field}",
        getattr(person, field),
        lambda value: edits.change(person.id, **{field: value}),
    )


def _events(person: Person) -> None:
    had = [event for event in EVENTS if getattr(person, event) is not None]
    hidden = (*_OTHER_SEX_ONLY[person.sex], "" if "breast_age" in had else "contralateral_age")

    def toggled(chosen: list[str]) -> None:
        changed = set(had).symmetric_difference(chosen)
        edits.change(
            person.id, **{event: UNKNOWN if event in chosen else None for event in changed}
        )

    st.pills(
        "Has had",
        [event for event in EVENTS if event in had or event not in hidden],
        selection_mode="multi",
        help="Count an operation only if both breasts, or both ovaries, were removed.",
        format_func=lambda event: _SHORT.get(event) or capital(EVENTS[event]),
        **bound(f"{person.id}-events", had, toggled),
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for event in had:
            number_input(person, event, f"Age at {EVENTS[event]}", width=160)


def _result(person: Person, gene: Gene) -> None:
    test = person.test(gene)

    def record(result: Any) -> None:
        targeted = test is not None and test.targeted
        edits.set_test(
            person.id, gene, None if result == "untested" else GeneTest(gene, result, targeted)
        )

    st.segmented_control(
        f"{capital(gene_name(gene))} test",
        _RESULTS,
        required=True,
        format_func=capital,
        help="Positive is a pathogenic or likely pathogenic variant. A variant of uncertain "
        "significance counts as untested.",
        **bound(f"{person.id}-{gene}", test.result if test else "untested", record),
    )


def _other_genes(person: Person) -> None:
    others = GENES[len(MODELLED_GENES) :]

    def record(result: Any, before: list[Gene], chosen: list[Gene]) -> None:
        for gene in set(before).symmetric_difference(chosen):
            edits.set_test(person.id, gene, GeneTest(gene, result) if gene in chosen else None)

    for result in ("positive", "negative", "uncertain"):
        found = [
            test.gene for test in person.tests if test.gene in others and test.result == result
        ]
        st.multiselect(
            f"Other genes, {result}",
            others,
            format_func=lambda gene: capital(gene_name(gene)),
            placeholder="None",
            **bound(f"{person.id}-{result}", found, partial(record, result, found)),
        )
    brca = [test for test in person.tests if test.gene in MODELLED_GENES]

    def set_targeted(targeted: bool) -> None:
        for test in brca:
            edits.set_test(person.id, test.gene, replace(test, targeted=targeted))

    if brca:
        st.checkbox(
            "The BRCA1/2 test looked only for the family's known variant",
            **bound(f"{person.id}-targeted", any(test.targeted for test in brca), set_targeted),
        )


def _details(pedigree: Pedigree, person: Person, labels: dict[str, str]) -> None:
    if person.breast_age is not None:
        with st.container(horizontal=True, gap="xsmall"):
            for marker, label in zip(MARKERS, _MARKER_LABELS, strict=True):
                st.selectbox(
                    label,
                    ("negative", "positive"),
                    index=None,
                    format_func=capital,
                    placeholder="Unknown",
                    width=140,
                    **_field(person, marker),
                )
    st.text_input("Name or initials", max_chars=60, autocomplete="off", **_field(person, "name"))
    number_input(person, "birth_year", "Year of birth")
    if not person.parents:
        ancestry_input(
            "Ancestry",
            person.ancestry,
            lambda ancestry: state.update(
                pedigree=editing.with_founder_ancestry(edits.family(), person.id, ancestry)
            ),
            of=person.id,
        )
    elif siblings := editing.possible_twins(pedigree, person.id):
        twins = (who for who in siblings if person.twin and pedigree[who].twin == person.twin)
        st.selectbox(
            "Identical twin of",
            siblings,
            index=None,
            format_func=lambda who: capital(labels[who]),
            placeholder="Nobody",
            **bound(
                f"{person.id}-twin",
                next(twins, None),
                lambda twin: state.update(
                    pedigree=editing.with_twin(edits.family(), person.id, twin)
                ),
            ),
        )
