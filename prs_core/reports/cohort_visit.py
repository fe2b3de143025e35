"""One row of a cohort as a patient's visit."""

from dataclasses import replace

import numpy as np

from prs_core.fields import patient
from prs_core.pedigree.checks import drawable
from prs_core.pedigree.columns import Families
from prs_core.scores.laboratory import laboratory_genetics
from prs_core.scores.scoring import ScoredPeople
from prs_core.validation.cohort import Cohort
from prs_core.visit import Visit


def visit_of(
    cohort: Cohort,
    row: int,
    scored: ScoredPeople | None,
    families: Families | None,
    threshold: float,
) -> Visit:
    """What the cohort's models knew of her, so that the visit shows the same risks.

    Raises `PedigreeError` if her family could be neither drawn nor put right on screen.
    """
    assert cohort.assessment is not None
    women = cohort.assessment.women
    her_id, answers = women.ids[row], women.history(row)
    genetics = scored.person(her_id) if scored and her_id in scored.sample_ids else None
    unplaced = genetics is None or np.isnan(genetics.polygenic().z[0])
    if unplaced and "prs_z" in answers and "prs_ancestry" in answers:
        z, ancestry = float(answers["prs_z"]), str(answers["prs_ancestry"])
        genetics = laboratory_genetics(ancestry, z=z, is_hers=True)
    places = [] if families is None else np.flatnonzero(families.ids == her_id).tolist()
    pedigree = drawable(families, places[0]) if families is not None and places else None
    if pedigree:  # a visit keeps her age in her history alone, where it can be changed
        pedigree = pedigree.with_person(replace(pedigree[pedigree.counselee], age=None))
    return Visit(
        label=her_id,
        synthetic=cohort.synthetic,
        history={f.name: answers[f.name] for f in patient.HISTORY if f.name in answers},
        pedigree=pedigree,
        genetics=genetics,
        threshold=threshold,
    )
