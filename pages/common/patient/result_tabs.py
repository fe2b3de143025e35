"""The tabs of the results screen."""

import streamlit as st

from pages.common import display, screens, state
from pages.common.display import literal
from pages.common.family import family_results
from pages.common.patient import score_panel
from prs_core.assessment import score_curves
from prs_core.assessment.concordance import checked_threshold
from prs_core.errors import InputError
from prs_core.figures import patient as figures
from prs_core.figures.comparison import five_year_chart
from prs_core.models import population, subtypes
from prs_core.reports import rows
from prs_core.scores.person import PersonGenetics
from prs_core.visit.results import VisitResults
from prs_core.wording import threshold_percent

_NO_RISK = "No model gives her a risk."
_CONVENTIONS = {
    "competing": "As the first breast cancer (Mavaddat 2019)",
    "separate": "Each on its own (Gao 2022)",
}


def five_years(results: VisitResults) -> None:
    """Every model's risk, and the reason of each that gives none."""
    if numbered := results.assessment.numbered:
        st.html(five_year_chart(numbered, results.visit.threshold))
        display.table(rows.model_rows(results))
        st.caption(rows.models_key(results))
    disagree = results.verdict.kind == "disagree"  # then the verdict has given the reasons
    for title, lines in (
        ("Why the figures differ", () if disagree else results.verdict.reasons),
        ("Models that give no number", rows.refusals(results)),
        ("Assumptions and cautions", rows.caveats(results)),
    ):
        if lines:
            st.subheader(title, anchor=False)
            display.bullets(lines)


def threshold_input() -> None:
    """The 5-year risk at which the models are compared."""
    key = state.bound("threshold", round(state.current().threshold * 100, 10))
    refused = state.key("threshold-refused")

    def keep() -> None:
        try:
            state.update(threshold=checked_threshold(round(st.session_state[key] / 100, 12)))
        except InputError:
            st.session_state[refused] = True

    st.markdown(
        "Threshold (%)",
        width="content",
        help="A 5-year risk. McCarthy 2021 compares models at 1.67%, a usual level at which to "
        "discuss risk-reducing medication.",
    )
    st.number_input(
        "Threshold (%)",
        step=0.1,
        format="%g",
        key=key,
        on_change=keep,
        width=80,
        label_visibility="collapsed",
    )
    if st.session_state.pop(refused, False):
        st.toast("The threshold must lie between 0% and 100%, so it was not changed.")


def over_time(results: VisitResults) -> None:
    """Each model's cumulative risk."""
    if numbered := results.assessment.numbered:
        display.chart(figures.models_over_time(numbered), "Her risk from today under each model")
        st.caption(
            "Her chance of invasive breast cancer between today and each age, allowing for death "
            "from other causes. A model's line ends where the model does."
        )
    else:
        st.write(_NO_RISK)


def score(results: VisitResults) -> None:
    """Her polygenic score, and the risk that goes with it."""
    if genetics := results.visit.genetics:
        score_panel.show(genetics)
        _score_over_time(results, genetics)
    else:
        screens.link("genotypes", "Add her genotypes or a laboratory's score")


def family(results: VisitResults) -> None:
    """Her and her relatives' carrier probabilities."""
    if results.family:
        family_results.show(results.family, with_alert=False)
    else:
        screens.link("family", "Add her family")


def _score_over_time(results: VisitResults, genetics: PersonGenetics) -> None:
    """Her risk from the score alone, over the percentile bands, and by subtype."""
    woman, result = results.assessment.woman, results.assessment.results["prs"]
    st.subheader("Risk from her score alone", anchor=False)
    if result.curve is None:
        st.write(literal("No risk is given. " + " ".join(result.refusals)))
        return
    curves = state.remembered(
        state.key("score-curves"),
        id(result),
        lambda: (result, score_curves.score_curves(woman, result)),
    )[1]
    left, right = st.columns(2)
    with left:
        display.chart(figures.score_cumulative(result, curves), "Her risk from today, by score")
    with right:
        display.chart(figures.score_ten_year(result, curves), "The 10-year risk at each age")
    st.caption(
        "Thin lines are the mean risks of women in each band of percentiles. "
        f"Rates: {literal(curves.population)}. " + literal(" ".join(result.cautions))
    )
    reached = [
        f"{threshold_percent(level)}, {meaning}: "
        + (f"at age {age}." if (age := curves.age_reaching(level)) else "not reached by age 75.")
        for level, meaning in score_curves.TEN_YEAR_REFERENCES.items()
    ]
    st.markdown("**When her score's 10-year risk reaches** these research references:")
    display.bullets(reached)

    st.subheader("By estrogen receptor (ER) status", anchor=False)
    key = state.key("subtype-convention")
    convention = st.session_state.get(key, "competing")
    scores = genetics.polygenic("er_pos"), genetics.polygenic("er_neg")
    by_subtype = score_curves.subtype_curves(woman, result.curve.ages, scores, convention)
    if not by_subtype:
        st.write("This score has no subtype weights, or no effect sizes for her ancestry.")
        return
    st.radio(
        "Counted", _CONVENTIONS, format_func=_CONVENTIONS.__getitem__, key=key, horizontal=True
    )
    display.chart(figures.subtypes_over_time(by_subtype), "Her risk of each subtype from today")
    borrowed = not subtypes.has_own_shares(int(population.of(woman)[0]))
    st.caption(
        "Each subtype has its own score, so the two need not add up to her overall risk."
        + " The shares of the subtypes are those of White women in the US." * borrowed
    )


def drivers(results: VisitResults) -> None:
    """What her known answers do under each model, and what her unknown ones could."""
    if known := rows.driver_rows(results):
        st.subheader("What is known", anchor=False)
        display.table(known)
        st.caption(rows.DRIVERS_KEY)
    else:
        st.write("No known answer stands out." if results.assessment.numbered else _NO_RISK)
    asking = {r.card.label: r for r in results.assessment.results.values() if r.questions}
    if asking:
        st.subheader("Which question is worth asking", anchor=False)
        label = st.selectbox("Under the model", asking, key=state.key("asking-model"), width=260)
        display.table(rows.question_rows(asking[label], results.visit.threshold))


def inputs(results: VisitResults) -> None:
    """Every answer as the models read it."""
    answers = [{"Question": label, "Answer": text} for label, text in rows.inputs(results)]
    half = (len(answers) + 1) // 2
    for column, part in zip(st.columns(2), (answers[:half], answers[half:]), strict=True):
        with column:
            display.table(part)
