"""Adding a relative of the selected person, and removing that person."""

import streamlit as st

from pages.common import state
from pages.common.display import input_errors, literal
from pages.common.family import family_edits as edits
from pages.common.hosting import mode
from prs_core.pedigree import editing, kinship
from prs_core.pedigree.family import Pedigree
from prs_core.wording import capital, listing

_WITH_RELATIVE = "child with a relative"


def buttons(pedigree: Pedigree, who: str) -> None:
    """The two buttons, for a horizontal container."""
    roles, complete = kinship.roles(pedigree), len(pedigree[who].parents) == 2
    offered = [kind for kind in editing.RELATIONS if not (kind == "parents" and complete)]
    relation = st.menu_button(
        literal(f"Add a relative of {roles[who]}"),
        [*offered, _WITH_RELATIVE],
        format_func=capital,
        icon=":material/add:",
        key=state.key("family-add"),
    )
    if relation == _WITH_RELATIVE:
        _child_with_relative(who, kinship.labels(pedigree))
    elif relation:
        with input_errors():
            _keep(editing.add_relative(edits.family(), who, relation))
    if st.button("Remove", icon=":material/delete:", disabled=not editing.removable(pedigree, who)):
        gone = editing.removed_with(edits.family(), who)
        edits.keep(editing.remove(edits.family(), who))
        st.toast(literal(f"Removed: {listing(roles[one] for one in roles if one in gone)}."))
        st.rerun()


def _keep(added: tuple[Pedigree, str]) -> None:
    mode.check_demo_limit(len(added[0].people) - 1, "relatives")
    edits.keep(*added)
    st.rerun()


@st.dialog("Add a child of two people in the family")
def _child_with_relative(who: str, labels: dict[str, str]) -> None:
    partner = st.selectbox(
        literal(f"The other parent, besides the {labels[who]}"),
        editing.possible_partners(edits.family(), who),
        index=None,
        format_func=lambda other: capital(labels[other]),
        key=state.key("family-other-parent"),
    )
    with st.container(horizontal=True), input_errors():
        if st.button("Add a daughter", disabled=partner is None) and partner:
            _keep(editing.add_child_with(edits.family(), who, partner, "female"))
        if st.button("Add a son", disabled=partner is None) and partner:
            _keep(editing.add_child_with(edits.family(), who, partner, "male"))
