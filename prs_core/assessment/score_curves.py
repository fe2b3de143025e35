"""What her polygenic score alone implies over the years, beside other women's scores."""

from dataclasses import dataclass

import numpy as np

from prs_core.arrays import Floats
from prs_core.assessment.patient import NEGLIGIBLE_MARGIN
from prs_core.assessment.results import Curve, ModelResult
from prs_core.fields import patient
from prs_core.models import population, score_bands, subtypes
from prs_core.models.score_bands import BANDS, SCREENING_AGES
from prs_core.models.women import Women
from prs_core.scores.polygenic import Polygenic

TEN_YEAR_REFERENCES = {
    0.02: "the average US woman's at 45 (Gao 2022)",
    0.026: "the average UK woman's at 47 (Mavaddat 2019)",
}
"""Research references for the age at which to begin screening. Neither is a guideline."""


@dataclass(frozen=True)
class ScoreCurves:
    """The arrays of bands have a column for each of `score_bands.BANDS`."""

    population: str
    cumulative_bands: Floats
    """At the ages of her own curve."""
    ten_year: Floats
    """Hers, at each of `SCREENING_AGES`."""
    ten_year_range: tuple[Floats, Floats] | None
    ten_year_bands: Floats

    def age_reaching(self, threshold: float) -> int | None:
        """The age at which a woman with her score reaches this 10-year risk, if she does."""
        return score_bands.first_age_reaching(self.ten_year, threshold)


def score_curves(woman: Women, result: ModelResult) -> ScoreCurves:
    """For a woman to whom the score-alone model gave `result`."""
    assert result.curve is not None
    place, score = int(population.of(woman)[0]), woman.polygenic
    log_or, z, margin = float(score.log_or[0]), float(score.z[0]), float(score.margin[0])
    low, hers, high = (
        score_bands.ten_year_risks(place, log_or, z + s * margin) for s in (-1, 0, 1)
    )
    ends = result.curve.ages[:, None]
    return ScoreCurves(
        population=patient.answer_text("population", population.KEYS[place]),
        cumulative_bands=score_bands.band_risks(place, log_or, BANDS, woman.age, ends)[:, 0],
        ten_year=hers,
        ten_year_range=(low, high) if result.curve.low is not None else None,
        ten_year_bands=score_bands.band_risks(
            place, log_or, BANDS, SCREENING_AGES, SCREENING_AGES[None] + 10
        )[0],
    )


@dataclass(frozen=True)
class SubtypeCurve:
    """Her risk of one subtype, and the population's."""

    label: str
    curve: Curve


def subtype_curves(
    woman: Women,
    ages: Floats,
    scores: tuple[Polygenic, Polygenic],
    convention: subtypes.Convention,
) -> tuple[SubtypeCurve, ...]:
    """From her ER-positive and ER-negative scores; none if her ancestry lacks their effects."""
    z, log_ors, margin = (
        np.concatenate([getattr(score, name) for score in scores])
        for name in ("z", "log_or", "margin")
    )
    if np.isnan(z + log_ors).any():
        return ()
    place, correlation = int(population.of(woman)[0]), subtypes.prs313_correlation()

    def risks(effects: Floats, at: Floats) -> Floats:
        return subtypes.subtype_risks(
            place,
            effects,
            at,
            woman.age.repeat(at.shape[1]),
            ages[:, None].repeat(at.shape[1], axis=1),
            convention=convention,
            correlation=correlation,
        )

    hers = risks(log_ors, z[:, None] + margin[:, None] * [0, -1, 1])
    average = risks(np.zeros(2), np.zeros((2, 1)))
    ranged = margin.max() >= NEGLIGIBLE_MARGIN
    return tuple(
        SubtypeCurve(label, Curve(ages, own[:, 0], usual[:, 0], *own.T[1:] if ranged else ()))
        for label, own, usual in zip(("ER-positive", "ER-negative"), hers, average, strict=True)
    )
