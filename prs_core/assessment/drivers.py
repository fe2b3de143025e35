"""What drives her 5-year risk: each known fact against a stated comparison."""

from dataclasses import dataclass, replace

import numpy as np

from prs_core.assessment.alternatives import Changes, alternatives
from prs_core.assessment.evaluation import five_year_risks
from prs_core.assessment.results import Driver
from prs_core.fields import patient
from prs_core.models.base import ModelCard, RiskModel
from prs_core.models.women import Women
from prs_core.wording import counted, percent

SCORE, PEDIGREE = "Polygenic score", "Wider family history"
_RELATIVES = "Close family history"


@dataclass(frozen=True)
class _Topic:
    label: str
    compared_with: str
    changes: Changes
    """Its first field is the one that must be known."""


# The comparisons are common answers chosen for display. No risk depends on them.
_TOPICS = (
    _Topic("Age at first period", "13 years", {"menarche_age": 13}),
    _Topic("Birth history", "2 births, the first at 27", {"first_birth_age": 27, "births": 2}),
    _Topic("Age at menopause", "50 years", {"menopause_age": 50, "postmenopausal": None}),
    _Topic("Biopsy history", "none", {"biopsies": 0, "biopsy_result": None}),
    _Topic("Biopsy finding", "no atypia", {"biopsy_result": "no_atypia"}),
    _Topic("Breast density", "b, scattered", {"density": "b"}),
    _Topic(_RELATIVES, "none", {"first_degree_relatives": 0}),
    _Topic("Height", "162 cm", {"height_cm": 162}),
    _Topic("Body mass index", "22 kg/m²", {"bmi": 22}),
    _Topic("Alcohol", "none", {"alcohol_g_per_day": 0}),
    _Topic("Hormonal contraceptives", "never", {"contraceptive_use": "never"}),
    _Topic("Hormone therapy", "never", {"hormone_therapy": "never"}),
)


def known_topics(woman: Women) -> list[str]:
    """The labels of all that is known of her that some model could count."""
    history = woman.history(0)
    labels = [topic.label for topic in _TOPICS if next(iter(topic.changes)) in history]
    labels += [SCORE] * (not woman.polygenic.reason[0])
    return labels + [PEDIGREE] * bool(woman.families.present[0])


def counted_topics(card: ModelCard) -> list[str]:
    """The labels of what a model counts."""
    labels = [topic.label for topic in _TOPICS if next(iter(topic.changes)) in card.inputs]
    if "pedigree" in card.needs:
        labels += [_RELATIVES, PEDIGREE]
    return labels + [SCORE] * ("score" in card.needs)


def drivers(model: RiskModel, woman: Women, risk: float) -> tuple[Driver, ...]:
    """For a woman whose 5-year risk under the model is `risk`; the strongest first."""
    history = woman.history(0)
    topics = [t for t in _TOPICS if next(iter(t.changes)) in history.keys() & model.card.inputs]
    texts = [(topic.label, _answer(topic, history), topic.compared_with) for topic in topics]
    others = alternatives(woman, [topic.changes for topic in topics] + [{}] * len(model.card.needs))
    for need in model.card.needs:
        row = np.arange(len(others)) == len(texts)
        if need == "score":
            z = np.where(row, 0, others.polygenic.z)
            others = others.with_polygenic(replace(others.polygenic, z=z))
            texts.append((SCORE, _score_text(woman), "the median score"))
        else:
            genotype = np.where(row[:, None], [1, 0, 0, 0], others.families.genotype)
            others = replace(others, families=replace(others.families, genotype=genotype))
            chance = percent(woman.families.p_carrier[0])
            fact = PEDIGREE, f"{chance} chance of BRCA1/2"
            if woman.is_carrier[0]:
                fact = "Pathogenic variant", str(history["pathogenic_variant"])
            texts.append((*fact, "no such variant"))
    ratios = risk / five_year_risks(model, others)
    found = [Driver(*t, float(r)) for t, r in zip(texts, ratios, strict=True) if not np.isnan(r)]
    return tuple(sorted(found, key=lambda driver: -driver.strength))


def added_score(woman: Women, ratio: float) -> Driver:
    """The one driver of a model "+ PRS". Its others are those of the model that it adds to."""
    return Driver(SCORE, _score_text(woman), "the model without it", ratio)


def _score_text(woman: Women) -> str:
    return f"z = {woman.polygenic.z[0]:+.2f}"


def _answer(topic: _Topic, history: dict[str, float | str]) -> str:
    if topic.label == "Birth history":
        first, births = history["first_birth_age"], history.get("births")
        if births == 0:
            return "none"
        if births is None:
            return f"first birth at {first:g}"
        return (
            f"1 birth, at {first:g}"
            if births == 1
            else f"{births:g} births, the first at {first:g}"
        )
    if topic.label == _RELATIVES:
        return counted(int(history["first_degree_relatives"]), "affected relative")
    if "biopsies" in topic.changes:
        return counted(int(history["biopsies"]), "biopsy", "biopsies")
    name = next(iter(topic.changes))
    return patient.answer_text(name, history[name]).lower().replace(":", ",")
