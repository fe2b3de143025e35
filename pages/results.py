"""The counselor's view: the verdict first, then one tab for each question about it."""

import streamlit as st

from pages.common import family_results, family_start, result_tabs, score_panel, screens
from pages.common.display import literal
from pages.common.results import required_results, show_alerts

ICONS = {"disagree": "call_split", "above": "arrow_upward", "below": "arrow_downward"}

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Results", width="stretch")
    result_tabs.threshold_input()
results = required_results()
show_alerts(results)
family_start.offer_to_carrier()

verdict = results.verdict
box = st.warning if verdict.kind in ("above", "disagree") else st.info
lines = [f"**{literal(verdict.headline)}**", *map(literal, verdict.unsettled)]
if verdict.kind == "disagree":
    lines.insert(1, literal(" ".join(verdict.reasons[:2])))
box("  \n".join(lines), icon=f":material/{ICONS.get(verdict.kind, 'help')}:")

five_years, over_time, score, family, drivers, inputs = st.tabs(
    ["5-year risk", "Over time", "Polygenic score", "Family", "What drives it", "Inputs used"],
    key="results-tab",
    on_change="rerun",
)
if five_years.open:
    with five_years:
        result_tabs.five_years(results)
if over_time.open:
    with over_time:
        result_tabs.over_time(results)
if score.open:
    with score:
        if genetics := results.visit.genetics:
            score_panel.show(genetics)
            result_tabs.score_over_time(results, genetics)
        else:
            screens.link("genotypes", "Add her genotypes or a laboratory's score")
if family.open:
    with family:
        if results.family:
            family_results.show(results.family, with_alert=False)
        else:
            screens.link("family", "Add her family")
if drivers.open:
    with drivers:
        result_tabs.drivers(results)
if inputs.open:
    with inputs:
        result_tabs.inputs(results)

screens.onward("options", "explain", "documents")
