"""A risk in the patient's words: the outcome, the period, and always out of 1,000 women."""

from prs_core.assessment.guidelines import DECISIONS
from prs_core.assessment.results import ModelResult, Risk, Side
from prs_core.assessment.verdict import ignored
from prs_core.fields import patient
from prs_core.pedigree.family import MODELLED_GENES, gene_name
from prs_core.visit.results import VisitResults
from prs_core.wording import listing, per_thousand

HORIZON_LABELS = {"5y": "Next 5 years", "10y": "Next 10 years", "to_80": "By age 80"}
_OUTSIDE_THE_MODELS = {
    ("breast_cancer", "yes"): "breast cancer",
    ("dcis", "yes"): "DCIS (ductal carcinoma in situ)",
    ("biopsy_result", "lcis"): "LCIS (lobular carcinoma in situ)",
    ("chest_radiation", "yes"): "radiation therapy to the chest",
}
LIMITS = (
    "These figures describe groups of women like you. They cannot say whether you yourself will "
    "get breast cancer.",
    "A lower figure is no reason to skip screening, or to wait if you notice a change in a breast.",
    "Your risk changes as you age and as your family's history changes.",
)


def no_figure(results: VisitResults) -> str:
    """Why she is shown no risk."""
    woman = results.assessment.woman
    had = [what for (name, value), what in _OUTSIDE_THE_MODELS.items() if woman.has(name, value)[0]]
    whom = f"women who have had {listing(had)}" if had else "someone with your age or history"
    why = f"The models in this program were not made for {whom}, so they give no figure for you."
    if results.awaits_pedigree:
        why = "There is no figure yet: the one model that applies to you needs your family tree."
    return (
        f"{why} That does not mean that your risk is low. Your counselor can explain what applies "
        "to you."
    )


def count_of(risk: float) -> str:
    """Such as "about 18", for a sentence that has already said "of 1,000"."""
    return f"about {per_thousand(risk)}" if per_thousand(risk) else "fewer than 1"


def period(horizon: str, risk: Risk) -> str:
    """Such as "in the next 5 years", or the two ages of a longer span."""
    if horizon == "to_80":
        return f"between now (age {risk.from_age:g}) and age {risk.to_age:g}"
    return f"in the next {risk.to_age - risk.from_age:.0f} years"


def frequency(horizon: str, risk: Risk) -> str:
    """Her risk as a natural frequency."""
    spared = 1000 - per_thousand(risk.value)
    rest = f"{spared} will not" if spared < 1000 else "the rest will not"
    return (
        f"Of 1,000 women like you, {count_of(risk.value)} will develop invasive breast cancer "
        f"{period(horizon, risk)}, and {rest}."
    )


def average(risk: Risk) -> str:
    """The average woman's, to follow `frequency`."""
    return f"The average at your age is {count_of(risk.average)} of 1,000."


def how_sure(results: VisitResults, shown: ModelResult, horizon: str) -> list[str]:
    """What else she should know of the one figure that she is shown."""
    risk, left_out = shown.risks[horizon], ignored(results.assessment, shown)
    sentences = [f"This figure is from the {shown.card.label} model."]
    notable = {d.topic for r in results.assessment.numbered for d in r.drivers if d.notable}
    if matters := [topic.lower() for topic in left_out if topic in notable]:
        sentences[0] += f" It does not count your {listing(matters, 'or')}."
    if shown.card.adds_to:
        sentences.append("Adding the polygenic score to that model has not been validated.")
    for scored in results.assessment.numbered:
        if scored.card.adds_to == shown.card.key:
            count = count_of(scored.risks[horizon].value)
            sentences.append(
                f"With your polygenic score added it would be {count} of 1,000. That combination "
                "has not been validated."
            )
    every = [r for r in results.assessment.numbered if horizon in r.risks]
    # A figure that counts her open questions as the lowest risk must not lower the range.
    counted = [r for r in every if r is shown or not r.may_be_understated]
    lowest = min(counted, key=lambda r: r.risks[horizon].value)
    low, high = lowest.risks[horizon].value, max(r.risks[horizon].value for r in every)
    if per_thousand(low) != per_thousand(high):
        sentences.append(f"Models that count different things give you {_between(low, high)}.")
        if _misses_cancers(results, lowest) and not _misses_cancers(results, shown):
            sentences[-1] += " The lowest does not count all the cancers in your family."
    if risk.score_range:
        sentences.append(
            "Your DNA file does not cover the whole score. With all of it, the figure would most "
            f"likely be {_between(risk.score_range.low, risk.score_range.high)}."
        )
    if shown.questions and not shown.may_be_understated:
        sentences.append(
            f"Some answers are missing ({_missing(shown)}), and could move the figure up or down."
        )
    return sentences


def _misses_cancers(results: VisitResults, result: ModelResult) -> bool:
    overlooked = results.assessment.woman.families.overlooked[0]
    return bool(overlooked) and "pedigree" not in result.card.needs


def _missing(result: ModelResult) -> str:
    asked = [patient.FIELDS[question.field].phrase for question in result.questions]
    return listing(asked[:3] + ["others"] * (len(asked) > 3))


def warnings(results: VisitResults) -> list[str]:
    """What she must read before the figure."""
    shown, woman = results.explained, results.assessment.woman
    sentences = _inherited_variant(results)
    if shown is None:
        return sentences
    causes = []
    if shown.may_be_understated:
        causes.append(f"some answers are missing ({_missing(shown)})")
    if _misses_cancers(results, shown):
        causes.append("it does not count all the cancers in your family")
    if (
        woman.has("biopsy_result", "atypical_hyperplasia")[0]
        and "biopsy_result" not in shown.card.inputs
    ):
        causes.append("it does not count the atypical cells found in your biopsy")
    if causes:
        sentences.append(f"The figure below may be too low, because {listing(causes)}.")
    elif results.verdict.kind == "disagree" and shown.side(results.visit.threshold) is Side.BELOW:
        sentences.append("Some other models give you a higher figure than the one below.")
    return sentences


def _between(low: float, high: float) -> str:
    return f"{per_thousand(low) or 'under 1'} to {max(per_thousand(high), 1)} of 1,000"


def _inherited_variant(results: VisitResults) -> list[str]:
    if results.assessment.woman.is_carrier[0]:
        counted = (
            "The figure below counts it." if results.explained else "No figure here counts it."
        )
        return [f"You carry an inherited gene variant that raises cancer risk. {counted}"]
    pedigree, family = results.visit.pedigree, results.family
    if pedigree is None or family is None:
        return []
    # In a pedigree with an error, who is a blood relative is not known, so everyone counts.
    relatives = [relative.person for relative in family.relatives] or pedigree.people
    excluded = {
        test.gene for test in pedigree[pedigree.counselee].tests if test.result == "negative"
    }
    found = {
        gene_name(test.gene): test.gene in MODELLED_GENES
        for person in relatives
        for test in person.tests
        if test.result == "positive" and test.gene not in excluded
    }
    reads_family = results.explained and "pedigree" in results.explained.card.needs
    if left_out := [gene for gene, modelled in found.items() if not (modelled and reads_family)]:
        return [
            f"A relative of yours carries an inherited variant in {listing(left_out)}, which is "
            "not counted here. If you carry it too, your risk may be much higher."
        ]
    return []


def carrier_chance(results: VisitResults) -> list[str]:
    """Her chance of a BRCA1/2 variant, where it is high enough to meet a rule for testing."""
    if "testing" not in results.decisions_met or results.carries_brca:
        return []
    chance = float(results.assessment.woman.families.p_carrier[0])
    return [
        f"Of 1,000 women with a family history like yours, {count_of(chance)} carry an inherited "
        "variant in the gene BRCA1 or BRCA2. A gene test can show whether you do."
    ]


def score_rank(results: VisitResults) -> list[str]:
    """Her percentile, never without saying that it is not a risk."""
    genetics = results.visit.genetics
    if genetics is None or (rank := genetics.shown.percentile) is None:
        return []
    count = "more than 99" if rank > 99 else "fewer than 1" if rank < 1 else f"about {rank:.0f}"
    group = genetics.reference_group.replace(" her ", " your ")
    sentence = f"Your polygenic score is higher than that of {count} of 100 {group}."
    sentence += f" That is a rank. It is not a {_whole_rank(rank)}% chance of cancer."
    low, high = (_whole_rank(end) for end in genetics.shown.percentile_range or (rank, rank))
    if low != high:
        sentence += (
            " Your DNA file covers only part of the score, so your rank could be between "
            f"{low} and {high}."
        )
    if genetics.score.research:
        sentence += " It is a research score, which has not been validated."
    return [
        sentence,
        "The score does not test BRCA1, BRCA2 or other single genes, and a low score does not "
        "cancel a gene variant or a strong family history.",
    ]


def _whole_rank(percentile: float) -> int:
    return min(max(round(percentile), 1), 99)


def topics(results: VisitResults) -> list[str]:
    """The decisions for which she meets some guideline rule, and any question left to settle."""
    met, woman = results.decisions_met, results.assessment.woman
    # These call for the question whatever any model says, and no model may be there to say it.
    raised = woman.is_carrier | woman.has("chest_radiation", "yes")
    if (raised & ~woman.has("mastectomy", "yes"))[0]:
        met.add("screening")
    listed = [label for decision, label in DECISIONS.items() if decision in met]
    family = woman.families
    if results.carries_brca and not (family.oophorectomy | family.ovarian_cancer | family.man)[0]:
        listed.append("Your risk of ovarian cancer")
    if woman.is_carrier[0]:
        listed.append("What your variant means for your relatives")
    shown = results.explained
    if shown and shown.side(results.visit.threshold) is Side.CANNOT_TELL:
        listed.append("Whether the missing answers can be found")
    return listed
