"""The patient's polygenic score: from her genotype file, or as a laboratory reported it."""

from dataclasses import replace

import streamlit as st

from pages.common import display, genotype_inputs, screens, state
from pages.common.display import literal
from pages.common.genotype_inputs import ANCESTRY_CHOICES, Read
from pages.common.hosting import mode
from pages.common.patient import assessing, score_panel
from pages.common.uploads import forget_uploads
from prs_core.errors import InputError
from prs_core.figures.score import ancestry_chart
from prs_core.scores import describe
from prs_core.scores.individual import find_sample, genetics_of
from prs_core.scores.laboratory import laboratory_genetics
from prs_core.scores.person import PersonGenetics
from prs_core.scores.published import ANCESTRIES, COMPONENTS
from prs_core.scores.report import FATES, build_text, proxy_note, variant_table

FROM_FILE, FROM_LABORATORY = "A genotype file", "A laboratory's score"
KINDS = {"z-score": "z", "Percentile": "percentile"}


def key(name: str) -> str:
    """A key that ends when her score is removed, so that nothing typed for it lingers."""
    return state.key(f"genotypes-{st.session_state.get(state.key('removals'), 0)}-{name}")


def remove_score() -> None:
    for name in list(st.session_state):
        if str(name).startswith(key("")):
            del st.session_state[name]
    st.session_state[state.key("removals")] = st.session_state.get(state.key("removals"), 0) + 1
    forget_uploads()
    state.update(genetics=None)


def what_was_read(genetics: PersonGenetics) -> None:
    reading = genetics.reading
    assert reading is not None
    st.markdown(
        f"Sample **{literal(reading.sample_id)}** · {literal(reading.format)} · "
        f"{literal(build_text(reading.build))} · {literal(genetics.score.label)}"
    )
    fates = [f"{count:,} {FATES.get(fate, fate)}" for fate, count in reading.fates.items()]
    st.caption(literal(f"Of {genetics.score.variants:,} variants: {'; '.join(fates)}."))
    if reading.proxy_table:
        st.caption(proxy_note(reading.proxy_table))
    for note in reading.notes:
        st.warning(literal(note), icon=":material/warning:")


def confirm_sample(read: Read) -> None:
    """Show what was read, and take it into the visit only when the counselor says it is hers."""
    samples = [sample for group in read.groups for sample in group.samples]
    sample: str | None = samples[0]
    if len(samples) > 1:
        sample = st.selectbox(
            f"Which of the {len(samples):,} people in the file is she?",
            samples,
            index=None,
            key=key(f"sample-{hash(read.identity[0])}"),
        )
    st.session_state[state.key("sample-waiting")] = True
    if sample is None:
        return
    group, column = find_sample(read.groups, sample)
    genetics = state.remembered(
        key("hers"), (read.identity, sample), lambda: genetics_of(group, column)
    )

    def use() -> None:
        fates = variant_table(group, group.person(column)[1])
        remove_score()
        st.session_state[key("fates")] = fates
        state.update(genetics=genetics)

    with st.container(border=True):
        what_was_read(genetics)
        if genetics.shown.z is None:
            st.info(literal(genetics.shown.reason), icon=":material/info:")
        # A click may also end the typing of a figure, which a callback would miss, or of a path,
        # whose sample she has not seen: so the buttons have no callback, and are the sample's own.
        seen = hash((read.identity[0], sample))
        with st.container(horizontal=True):
            if st.button("This sample is hers: see her score", key=key(f"use-{seen}")):
                use()
                st.rerun()
            if st.button("It is hers: go to results", type="primary", key=key(f"go-{seen}")):
                use()
                screens.go("results")


def from_file() -> None:
    left, right = st.columns([3, 2], gap="large")
    with right:
        chosen = genotype_inputs.choose_score(key("file"))
    with left:
        picked = genotype_inputs.genotype_files(key("file"))
        if not picked:
            genotype_inputs.forget_reading(key("file"))
        elif chosen and (read := genotype_inputs.read_files(key("file"), picked, chosen)):
            with display.input_errors():
                confirm_sample(read)


def from_laboratory() -> None:
    def use() -> None:
        kind, value, ancestry, hers = (
            st.session_state[key(name)] for name in ("kind", "value", "group", "is-hers")
        )
        try:
            if None in (kind, value, ancestry, hers):
                raise InputError("Answer all four questions about the laboratory's score.")
            genetics = laboratory_genetics(ancestry, is_hers=hers == "Yes", **{KINDS[kind]: value})
        except InputError as error:
            st.session_state[key("problem")] = str(error)
            return
        remove_score()
        state.update(genetics=genetics)

    st.caption("For PRS313 only: other scores have other effects on risk.")
    with st.form(key("laboratory"), width=720):
        left, right = st.columns(2, gap="large")
        left.radio("The report gives a", KINDS, index=None, horizontal=True, key=key("kind"))
        right.number_input("Reported value", value=None, format="%g", key=key("value"))
        left, right = st.columns(2, gap="large")
        left.selectbox(
            "Standardised for",
            ANCESTRIES,
            index=None,
            format_func=ANCESTRIES.__getitem__,
            key=key("group"),
            help="The ancestry of the women that the laboratory compared her with.",
        )
        right.radio(
            "Is that her ancestry?", ("Yes", "No"), index=None, horizontal=True, key=key("is-hers")
        )
        st.form_submit_button("Use this score", type="primary", on_click=use)
    if problem := st.session_state.pop(key("problem"), None):
        st.error(literal(problem), icon=":material/error:")


def ancestry_choice(genetics: PersonGenetics) -> None:
    def change() -> None:
        state.update(genetics=replace(genetics, ancestry=st.session_state[key("ancestry")]))

    st.subheader(
        "Genetic ancestry",
        help="It sets whom her score is compared with, and the score's effect. It is not the "
        "race on the history screen, which sets cancer rates. Middle Eastern, North African, "
        "Central Asian and Oceanian ancestry show as mixtures of these five.",
    )
    if genetics.shares:
        mix = describe.mix_text(genetics.shares[component] for component in COMPONENTS)
        display.chart(ancestry_chart(genetics.shares), f"Estimated ancestry: {mix}")
    else:
        st.caption("The file has too few markers for an estimate.")
    st.selectbox(
        "Ancestry to compare her with",
        ANCESTRY_CHOICES,
        index=list(ANCESTRY_CHOICES).index(genetics.ancestry),
        format_func=ANCESTRY_CHOICES.__getitem__,
        key=key("ancestry"),
        on_change=change,
    )


def in_use(genetics: PersonGenetics) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader("Her polygenic score")
        score_panel.placement(genetics)
    with right:
        if genetics.reading:
            ancestry_choice(genetics)
        else:
            st.subheader("From a laboratory")
            st.markdown(f"PRS313, standardised for {genetics.reference_group}.")
    if genetics.reading:
        what_was_read(genetics)
    with st.container(horizontal=True):
        st.button(
            "Remove or replace", key=key("remove"), on_click=remove_score, icon=":material/close:"
        )
        if (fates := st.session_state.get(key("fates"))) is not None:
            display.download_table(fates, "variant-fates", "Each variant's fate")
    st.caption(describe.NOT_A_GENE_TEST)


st.title("Genotypes")
st.session_state[state.key("sample-waiting")] = False
if (current := state.current().genetics) is not None:
    in_use(current)
elif mode.current().demo:
    from_laboratory()
else:
    st.caption("Optional. Her file is read where the dashboard runs, and is not stored.")
    source = st.radio(
        "Her score comes from", (FROM_FILE, FROM_LABORATORY), horizontal=True, key=key("source")
    )
    (from_file if source == FROM_FILE else from_laboratory)()
if not st.session_state[state.key("sample-waiting")]:  # the link would leave her sample behind
    screens.onward("results")
assessing.begin_in_a_pause()
