"""The account of every row: who came in, who was left out and why, and what was assumed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from prs_core.assessment.evaluation import unanswered
from prs_core.fields import patient
from prs_core.validation.cohort import Cohort, Roll
from prs_core.validation.rules import RULES, Default


def flow(roll: Roll) -> pd.DataFrame:
    """Rows in, a row for each reason for leaving, and the women who remain."""
    remaining = len(roll.reason)
    rows = [("in", "Rows in the table", remaining, remaining)]
    for reason, count in roll.counts().items():
        remaining -= count
        rows.append(("excluded", reason, count, remaining))
    rows.append(("included", "Included", remaining, remaining))
    return pd.DataFrame(rows, columns=["kind", "step", "women", "remaining"])


def defaults(cohort: Cohort) -> pd.DataFrame:
    """By field, the included women whose unanswered question a rule or a model filled in."""
    rows = []
    for name, filled in cohort.defaulted.items():
        rule = RULES[name]
        assert isinstance(rule, Default)
        rows.append((rule.field, filled[cohort.rows].sum(), f"{rule.label}."))
    if cohort.assessment is not None:
        models = cohort.assessment.models.values()
        assessed = [
            (m.card, ~np.isnan(m.risk_5y[cohort.rows])) for m in models if not m.card.adds_to
        ]
        for name in patient.FIELDS:
            unknown = unanswered(cohort.assessment.women, name)[cohort.rows]
            # A model that refuses her for the want of an answer has assumed nothing.
            assumed = [(card, unknown & given) for card, given in assessed if name in card.inputs]
            readers = [card for card, women in assumed if women.any()]
            treatment = " ".join(f"{card.label}: {card.unknown_counts_as}." for card in readers)
            if name == "race":
                treatment = "Each model's rates for an unknown race."
            if readers:
                rows.append(
                    (name, np.any([women for _, women in assumed], axis=0).sum(), treatment)
                )
    table = pd.DataFrame(rows, columns=["field", "women", "counted_as"])
    return table[table["women"] > 0].reset_index(drop=True)


def refusals(cohort: Cohort) -> pd.DataFrame:
    """By model, the included women who got no number, by reason."""
    rows = []
    for key, model in cohort.assessment.models.items() if cohort.assessment else ():
        reasons = model.refusal[cohort.rows].value_counts().sort_values(ascending=False)
        rows += [(key, count, reason) for reason, count in reasons.items() if count]
    return pd.DataFrame(rows, columns=["model", "women", "reason"])


def problem_rows(cohort: Cohort, rolls: Mapping[str, Roll]) -> pd.DataFrame:
    """The rows, as typed, that any of the rolls leaves out or that hold an unusable value."""
    found = cohort.assessment.women.problems if cohort.assessment else ()
    problems = {p.text: p.rows for p in (*cohort.table.problems, *found)}
    left_out = (~roll.included for roll in rolls.values())
    rows = np.flatnonzero(np.logical_or.reduce([*left_out, *problems.values()]))
    said = np.full(len(rows), "", dtype=object)
    for text, applies in problems.items():
        said[applies[rows]] += f"{text} "
    cells = cohort.table.sheet.cells.iloc[rows]
    reasons = {f"not_in_{name}": roll.texts()[rows] for name, roll in rolls.items()}
    why = {"row": cells.index, **reasons, "problem": [text.strip() for text in said]}
    return pd.concat([pd.DataFrame(why, index=cells.index), cells], axis=1)
