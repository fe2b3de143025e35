"""From a typed table, with any genotypes and pedigrees, to a cohort."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prs_core.assessment.cohort import CohortAssessment, assess_cohort
from prs_core.assessment.joining import Join, gather
from prs_core.errors import TableError
from prs_core.fields import Choice
from prs_core.models.women import Women
from prs_core.progress import Progress, silent
from prs_core.tables import Sheet, Table
from prs_core.validation import rules
from prs_core.validation.cohort import Cohort, Roll
from prs_core.validation.columns import Columns
from prs_core.validation.layout import FIELDS, Layout, type_cohort
from prs_core.validation.metrics import FEW_CASES, attempt, stack
from prs_core.validation.outcomes import read_outcomes
from prs_core.validation.own_columns import own_columns
from prs_core.validation.polygenic import PRS, score_columns
from prs_core.wording import listing, percent

if TYPE_CHECKING:
    from prs_core.pedigree.columns import Families
    from prs_core.scores.scoring import ScoredPeople

_REMARKABLE_INCIDENCE = 0.10  # in 5 years; a screening cohort has under 2%
_FAMILY_UNREAD = (
    "A yes or no for family history only forms groups. The models need the number of affected "
    "first-degree relatives (first_degree_relatives), so they treat it as unknown."
)


def build_cohort(
    sheet: Sheet,
    layout: Layout,
    *,
    scored: "ScoredPeople | None" = None,
    families: "Families | None" = None,
    rule_names: Iterable[str] = (),
    progress: Progress = silent,
) -> Cohort:
    """Read the sheet as `layout` says, apply the rules, and assess the women if asked."""
    chosen = rules.expand(rule_names)
    read_by_rules = rules.EXCLUDING_FIELDS if chosen else ()
    table = type_cohort(sheet, layout, read_by_rules)
    _refuse_unreadable(table)
    risks = own_columns(sheet, layout.risks, risks=True)
    scores = own_columns(sheet, layout.scores, risks=False)
    if both := set(risks) & set(scores):
        raise TableError(f"The column “{min(both)}” cannot be both a risk and a score.")
    facts = rules.Facts(table, read_outcomes(table))
    filled, defaulted = rules.with_defaults(facts, chosen)
    ageless = {"No usable age": np.isnan(facts.number("age"))} if layout.assess else {}
    cohort = Cohort(
        table=table,
        layout=layout,
        columns=Columns(filled, {}),
        roll=Roll.of(len(table)).without({**ageless, **rules.exclusions(facts, chosen)}),
        risks=risks,
        scores=scores,
        labels={name: name for name in (*risks, *scores)},
        outcomes=facts.outcomes,
        rules=chosen,
        defaulted=defaulted,
    )
    if layout.assess:
        women, joins = gather(Women.from_table(filled), scored, families)
        cohort = _with_models(cohort, assess_cohort(women, progress=progress), scored, joins)
        if families is not None:
            relatives = {"first_degree_relatives": women.number("first_degree_relatives")}
            cohort = replace(cohort, columns=Columns(filled, relatives))
        elif "family_history" in table.columns and "first_degree_relatives" not in table.columns:
            cohort = replace(cohort, notes=(_FAMILY_UNREAD,))
    return replace(cohort, notes=(*cohort.notes, *_design_notes(cohort)))


def _refuse_unreadable(table: Table) -> None:
    for problem in table.problems:
        if problem.unreadable:
            coded = isinstance(FIELDS.get(problem.field), Choice)
            advice = f" Or explain its codes, with --code {problem.field}:CODE=VALUE."
            raise TableError(table.message(problem) + advice * coded)


def _with_models(
    cohort: Cohort,
    assessment: CohortAssessment,
    scored: "ScoredPeople | None",
    joins: Sequence[Join],
) -> Cohort:
    by_er_status = cohort.outcomes is not None and cohort.outcomes.er_status.notna().any()
    polygenic = list(score_columns(assessment.women, scored, by_er_status=by_er_status))
    risks, scores = assessment.five_year, {column.name: column.values for column in polygenic}
    labels = {key: assessment.models[key].card.label for key in risks}
    labels |= {column.name: column.label for column in polygenic}
    taken = {*assessment.models, *scores, PRS}
    for ours, hers in ((risks, cohort.risks), (scores, cohort.scores)):
        for heading, column in hers.items():
            name = f"{heading} (yours)" if heading in taken else heading
            ours[name], labels[name] = column, name
    unmatched = stack(
        pd.DataFrame({"source": join.what, "side": side, "id": ids})
        for join in joins
        for side, ids in (
            ("only in the table", join.patients_without),
            (f"only in the {join.what}", join.without_patient),
        )
    )
    return replace(
        cohort,
        risks=risks,
        scores=scores,
        labels=labels,
        assessment=assessment,
        log_odds={each.name: each.log_odds for each in polygenic if each.log_odds is not None},
        joins=tuple(joins),
        unmatched=unmatched,
    )


def _design_notes(cohort: Cohort) -> Iterator[str]:
    """What the design means for the figures. The columns alone decide which design it is."""
    outcomes = cohort.outcomes
    if outcomes is None:
        return
    followed = outcomes.take(cohort.roll.included & outcomes.recorded).follow_up
    if followed is None:
        lacking = [name for name in ("follow_up_years", "outcome") if name not in cohort.columns]
        yield (
            "Read as case-control data, which gets no O/E or other absolute calibration. If it is "
            f"a followed cohort, say which column holds {listing(lacking)}: under Columns and "
            f"codes, or with --column {lacking[0]}=HEADING."
        )
    elif followed.too_short:
        yield (
            "No woman was followed for 5 years, so there are no controls for a 5-year risk. Only "
            "a score's hazard ratio and Harrell's C can be estimated."
        )
    elif followed.case.sum() >= FEW_CASES:
        incidence = attempt(followed.incidence, 0)[0].value
        if incidence > _REMARKABLE_INCIDENCE:
            yield (
                f"The 5-year incidence is {percent(incidence)}. If cases were sampled more than "
                "controls, O/E means nothing: give the column case in place of follow-up and "
                "outcome."
            )
    if "short-follow-up" in cohort.rules and (outcomes.recorded & ~outcomes.known).any():
        yield (
            "Women followed for under 5 years are excluded while early cases are kept, as in "
            "McCarthy 2021. That inflates O/E. Without this rule they count for as long as they "
            "were followed."
        )
