"""A visit as a CanRisk file: her pedigree, her answers and, where CanRisk can use it, her score."""

from prs_core import data
from prs_core.pedigree.family import Pedigree
from prs_core.pedigree.formats import canrisk_losses, visit_canrisk
from prs_core.scores.describe import range_text
from prs_core.scores.person import PersonGenetics
from prs_core.scores.published import ANCESTRIES, AUTO, COMPONENTS, MAINLY
from prs_core.visit.results import VisitResults

_NO_PLACE = {
    ("dcis", "yes"): "her DCIS",
    ("biopsy_result", "lcis"): "her LCIS",
    ("biopsy_result", "atypical_hyperplasia"): "her atypical hyperplasia",
    ("chest_radiation", "yes"): "her chest radiation",
    ("pathogenic_variant", "yes"): "her pathogenic variant, since its gene is not named",
}


def canrisk_file(results: VisitResults, pedigree: Pedigree) -> bytes:
    """With her answers as the models read them."""
    visit, score = results.visit, None
    if (genetics := visit.genetics) and genetics.shown.z is not None and not _unfit(genetics):
        score = _alpha(genetics), genetics.shown.z
    answers = results.assessment.woman.history(0)
    return visit_canrisk(pedigree, answers, (visit.ages_on or visit.assessed_on).year, score)


def left_out(results: VisitResults, pedigree: Pedigree) -> list[str]:
    """What `canrisk_file` cannot hold, or CanRisk will not use, as phrases."""
    genetics = results.visit.genetics
    reason = _unfit(genetics) if genetics and genetics.shown.z is not None else ""
    score = [f"her polygenic score, since {reason}"] * bool(reason)
    return _lost_history(results) + score + canrisk_losses(pedigree)


def _lost_history(results: VisitResults) -> list[str]:
    woman = results.assessment.woman
    lost = [what for (name, value), what in _NO_PLACE.items() if woman.has(name, value)[0]]
    family = results.family
    if family and not family.count_is_its_own and woman.number("first_degree_relatives")[0] > 0:
        lost.append("the affected relatives whom only her history counts")
    return lost


def _unfit(genetics: PersonGenetics) -> str:
    if not _alpha(genetics):
        return "CanRisk states no alpha for this score in her ancestry"
    if range_text(genetics):
        return "CanRisk's alpha is for the whole score, and her file has only part of it"
    return ""


def _alpha(genetics: PersonGenetics) -> float:
    """The root of her score's share of BOADICEA's polygenic variance; 0 if none is published."""
    ancestry = genetics.ancestry
    if ancestry == AUTO:
        shares = [(genetics.shares or {}).get(key, 0) for key in COMPONENTS]
        ancestry = list(ANCESTRIES)[shares.index(max(shares))] if max(shares) >= MAINLY else ""
    published = {
        (row["score"], row["ancestry"]): float(row["alpha"])
        for row in data.rows("pedigree/canrisk_alpha")
    }
    return published.get((genetics.score.name, ancestry), 0)
