"""Getting a cohort in: its files, their columns, the rules, and an account of each row."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.common import display, screens
from pages.common.cohort import cohort_mapping, cohort_state, cohort_view
from pages.common.cohort.cohort_state import Opened, key, remembered
from pages.common.display import literal
from pages.common.genotype_inputs import scored_people
from pages.common.hosting import mode
from pages.common.uploads import Picked, pick_files
from prs_core.assessment import THRESHOLD
from prs_core.assessment.concordance import concordance
from prs_core.figures import cohort as figures
from prs_core.pedigree.columns import Families
from prs_core.pedigree.formats import read_families
from prs_core.progress import part
from prs_core.reports import cohort_text
from prs_core.scores.scoring import ScoredPeople, score_genotypes
from prs_core.tables import Sheet, sheet_names
from prs_core.tables.sheets import LIMIT_MB
from prs_core.validation import flow, review, rules
from prs_core.validation.cohort import Cohort
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet, template

EXAMPLE_SIZES = (5_000, 20_000, 122_556)
Inputs = tuple[object, Sheet, Layout, ScoredPeople | None, Families | None]


def example_inputs(size: int, place: DeltaGenerator) -> Inputs:
    from prs_core.simulation.cohort import simulate_cohort

    def simulate() -> Inputs:
        with display.progress_bar() as progress:
            progress(0.05, "Simulating women and their outcomes")
            example = simulate_cohort(size, seed=10)
            progress(0.1, "Simulating their genotypes")
            scored = score_genotypes(example.genotype_files(), progress=part(progress, 0.4, 0.85))
            progress(0.85, "Simulating their families")
            return size, cohort_sheet(example.table_file()), Layout(), scored, example.families()

    place.markdown(
        "Simulated women, shaped like the screening cohort of McCarthy 2021, with genotypes and "
        "families. Their cancers follow BCSC-style + PRS, so that is the true model."
    )
    return remembered("example", size, simulate)


def offer_example() -> None:
    with st.container(border=True):
        st.markdown("**No table at hand?**")
        size = EXAMPLE_SIZES[0]
        if not mode.current().demo:
            size = st.segmented_control(
                "Women in the example",
                EXAMPLE_SIZES,
                default=size,
                required=True,
                format_func="{:,}".format,
            )
        with st.container(horizontal=True):
            if st.button("Open the example", type="primary", icon=":material/science:"):
                st.session_state[key("example-size")] = size
                st.rerun()
            display.download_table(template(), "cohort-template", "Template")


def read(picked: Picked) -> tuple[Sheet, str]:
    """The chosen sheet's cells, and a text that differs whenever they do."""
    [source], name = picked.sources, None
    names = remembered("sheet-names", picked.identity, lambda: sheet_names(source))
    if len(names) > 1:
        name = st.selectbox(
            "Sheet",
            names,
            None,
            placeholder="Found by its headings",
            width=320,
            key=key(f"sheet-{hash(picked.identity)}"),
            persist_state="session",
        )
    serial = str(hash((picked.identity, name)))
    with st.spinner("Reading the table"):
        return remembered("sheet", serial, lambda: cohort_sheet(source, sheet=name)), serial


def joined_files() -> tuple[ScoredPeople | None, Families | None, object]:
    with st.expander("Genotypes and pedigrees (optional)", icon=":material/genetics:"):
        st.caption("Both join on the table's id.")
        scored = scored_people(key("genotypes"))
        picked = pick_files(
            "Pedigrees",
            key("pedigrees"),
            limit_mb=LIMIT_MB,
            help="A pedigree table or a CanRisk file.",
        )
    families = None
    if picked:
        families = remembered("families", picked.identity, lambda: read_families(picked.sources[0]))
    # The cohort holds on to `scored`, so its address cannot pass to another.
    return scored, families, (id(scored), picked.identity)


def own_inputs(left: DeltaGenerator, right: DeltaGenerator) -> Inputs | None:
    with left:
        picked = pick_files(
            "Patients table",
            key("table"),
            by_path=True,
            limit_mb=LIMIT_MB,
        )
        if not picked:
            st.caption(
                "CSV or Excel, with a row for each woman. Only `id` and `age` are required; "
                "validation also needs `follow_up_years` and `outcome`, or `case`. You can say "
                "what other headings and codes mean in the next step."
            )
    with right:
        if not picked:
            offer_example()
            return None
    sheet, serial = read(picked)
    layout = cohort_mapping.chosen_layout(sheet, serial)
    if layout is None:
        return None
    scored, families, identity = joined_files() if layout.assess else (None, None, None)
    return (serial, layout, identity), sheet, layout, scored, families


def chosen_rules() -> tuple[str, ...]:
    kinds = {"Exclude": rules.Exclusion, "Assume": rules.Default}
    offered = {
        label: [name for name, rule in rules.RULES.items() if isinstance(rule, kind)]
        for label, kind in kinds.items()
    }

    def use(preset: tuple[str, ...]) -> None:
        for label, names in offered.items():
            st.session_state[key(label)] = [name for name in names if name in preset]

    chosen: list[str] = []
    with st.expander("Exclusions and missing answers", icon=":material/rule:"):
        st.caption(
            "With no rules, every woman stays in, and each model treats unknowns its own way."
        )
        for label, names in offered.items():
            chosen += st.pills(
                label,
                names,
                selection_mode="multi",
                format_func=lambda name: rules.RULES[name].label,
                wrap=True,
                **cohort_state.kept(label),
            )
        with st.container(horizontal=True):
            st.button("Use McCarthy 2021's rules", on_click=use, args=(rules.PRESETS["mccarthy"],))
            st.button("Use none", on_click=use, args=((),), type="tertiary")
    return tuple(chosen)


def open_cohort(inputs: Inputs) -> Opened:
    identity, sheet, layout, scored, families = inputs
    rule_names = chosen_rules()

    def build() -> Opened:
        with display.progress_bar() as progress:
            progress(0, "Checking the rows and joining the files")
            cohort = build_cohort(
                sheet,
                layout,
                scored=scored,
                families=families,
                rule_names=rule_names,
                progress=progress,
            )
        return Opened(cohort, scored, families)

    return remembered("built", (identity, rule_names), build)


def show_risks(cohort: Cohort) -> None:
    if not (len(cohort.rows) and cohort.risks):
        st.caption("No included woman has a 5-year risk. The other tabs say why.")
        return
    looks, pairs = figures.looks_of(cohort), concordance(cohort.included(cohort.risks))
    over = review.over_threshold(cohort, THRESHOLD)
    st.markdown(literal(cohort_text.review_finding(over, pairs, THRESHOLD, cohort.labels)))
    if len(histograms := review.risk_histograms(cohort)):
        figure = figures.risk_distributions(histograms, looks, THRESHOLD)
        display.chart(figure, "Each model's distribution of 5-year risk")
    if pairs["n"].any():
        st.markdown("**Women on different sides of the threshold**")
        display.chart(
            figures.concordance_matrix(pairs, looks), "Discordance of each pair of models"
        )


def show_rows(cohort: Cohort) -> None:
    steps = flow.flow(cohort.roll)
    display.chart(figures.flow_chart(steps), "Rows in, excluded by reason, and included")
    problems = flow.problem_rows(cohort, {"cohort": cohort.roll})
    for problem in cohort.table.problems[:10]:
        st.warning(literal(cohort.table.message(problem)), icon=":material/warning:")
    with st.container(horizontal=True):
        cohort_view.download(steps, cohort, "flow")
        if len(problems):
            cohort_view.download(
                problems, cohort, "problem_rows", f"Problem rows ({len(problems):,})"
            )
    st.markdown("**Unanswered questions**")
    cohort_view.summary(flow.defaults(cohort), cohort, "defaults")


def show_joins(cohort: Cohort) -> None:
    st.dataframe(cohort.unmatched.head(1000), hide_index=True, height=250)
    cohort_view.download(cohort.unmatched, cohort, "unmatched", "Download all unmatched ids")


def show_refusals(cohort: Cohort) -> None:
    cohort_view.summary(flow.refusals(cohort), cohort, "refusals")


def show_reading(cohort: Cohort) -> None:
    """How the files were read. Ids without a partner stand out."""
    quiet = [*cohort.table.sheet.notes, *(join.summary for join in cohort.joins if join.complete)]
    if quiet:
        st.caption(literal(" ".join(quiet)))
    if partly := [join.summary for join in cohort.joins if not join.complete]:
        st.info(" ".join(partly), icon=":material/link_off:")


def show_status(opened: Opened) -> None:
    cohort = opened.cohort
    st.markdown(f"**{len(cohort.rows):,} of {len(cohort.table):,} rows included**")
    results = remembered("results", opened.serial, cohort.results)
    cohort_view.download(results, cohort, "results", "Download results")
    with st.container(horizontal=True):
        screens.link("review", "Go to review")
        if cohort.outcomes is not None:
            screens.link("validation", "Go to validation")


def show(cohort: Cohort) -> None:
    for note in cohort.notes:
        st.warning(literal(note), icon=":material/info:")
    parts = {
        "Risks": show_risks,
        "Rows": show_rows,
        "No risk given": show_refusals,
    }
    if len(cohort.unmatched):
        parts["Unmatched ids"] = show_joins
    cohort_view.tabs(parts, key("tab"), cohort)


head = st.container(horizontal=True, vertical_alignment="bottom")
title = head.container(width="stretch", gap="xsmall")
title.title("Cohort")
line = title.empty()
line.markdown(
    "Assess a whole clinic under every model, then review it or test it against outcomes."
)
# Until the inputs on screen have made a cohort, the other screens must not show an earlier one.
cohort_state.set_current(None)
example_size = st.session_state.get(key("example-size"))
if example_size or st.session_state.get(key("table")):
    with head:
        cohort_state.clear_button()
left, right = st.columns([3, 2], gap="medium")
with display.input_errors():
    if inputs := example_inputs(example_size, left) if example_size else own_inputs(left, right):
        opened = open_cohort(inputs)
        cohort_state.set_current(opened)
        line.markdown(cohort_state.describe(opened.cohort))
        with left:
            show_reading(opened.cohort)
        with right, st.container(border=True, gap="xsmall"):
            show_status(opened)
        show(opened.cohort)
