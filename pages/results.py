"""The counselor's view: the verdict first, then one tab for each question about it."""

from functools import partial

import streamlit as st

from pages.common import display, screens
from pages.common.display import literal
from pages.common.family import family_start
from pages.common.patient import result_tabs
from pages.common.patient.results import offer_report, required_results, show_alerts
from prs_core.reports import rows

ICONS = {"disagree": "call_split", "above": "arrow_upward", "below": "arrow_downward"}
TABS = {
    "5-year risk": result_tabs.five_years,
    "Over time": result_tabs.over_time,
    "Polygenic score": result_tabs.score,
    "Family": result_tabs.family,
    "What drives it": result_tabs.drivers,
    "Inputs used": result_tabs.inputs,
}

top = st.container(horizontal=True, vertical_alignment="center", key="results-top")
top.title("Results", width="stretch")
results = required_results()
with top:
    offer_report(results)
    result_tabs.threshold_input()
show_alerts(results)

verdict = results.verdict
calm = verdict.kind in ("below", "undecided") and not results.decisions_met
box = st.info if calm else st.warning
lines = [f"**{literal(verdict.headline)}**", *map(literal, verdict.unsettled)]
if verdict.kind == "disagree":
    lines.insert(1, literal(" ".join(verdict.reasons[:2])))
elif verdict.kind == "undecided":
    lines[1:1] = map(literal, verdict.sides)
box("  \n".join(lines), icon=f":material/{ICONS.get(verdict.kind, 'help')}:")
if results.awaits_pedigree and results.carries_brca:
    family_start.offer_to_carrier()
if found := rows.key_findings(results):
    st.markdown(" · ".join(f"{literal(label)}: **{literal(text)}**" for label, text in found))

display.tabs("results-tab", {title: partial(show, results) for title, show in TABS.items()})
screens.onward("options", "explain", "documents")
