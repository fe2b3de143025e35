"""The Python interface: pandas in, pandas out. Risks are proportions; no number is NaN."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prs_core.assessment import THRESHOLD
from prs_core.assessment import concordance as agreement
from prs_core.assessment.cohort import assess_cohort
from prs_core.assessment.evaluation import WOMEN_AT_ONCE
from prs_core.assessment.joining import gather, messages
from prs_core.errors import InputError
from prs_core.models import population as rates
from prs_core.models import prs, score_bands
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.parallel import cluster_at
from prs_core.pedigree.formats import read_families
from prs_core.scores.scoring import score_genotypes
from prs_core.sources import Source, several
from prs_core.tables import TableSource
from prs_core.validation.layout import mapped_patients

Files = Source | Sequence[Source]


def score(
    genotypes: Files,
    score: Source = "prs313",
    *,
    ancestry: str = "auto",
    whole_genome: bool | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """The table of `breast-risk score`: a row for each person in the genotype files.

    With the address of a Dask `scheduler`, the work and the data go to its cluster.
    """
    with cluster_at(scheduler) as cluster:
        scored = score_genotypes(
            genotypes, score, ancestry=ancestry, whole_genome=whole_genome, cluster=cluster
        )
    return scored.table()


def assess(
    patients: TableSource,
    *,
    genotypes: Files | None = None,
    pedigrees: TableSource | None = None,
    score: Source = "prs313",
    ancestry: str = "auto",
    whole_genome: bool | None = None,
    models: Iterable[str] | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    codes: Mapping[str, Mapping[Any, object]] | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """The table of `breast-risk assess`: her own columns, then each model's risks and note.

    `patients` and `pedigrees` are DataFrames or files. `models` names the models to run, by
    default all of them. `attrs["messages"]` holds what the command tells: columns not used,
    ids not matched and impossible values. `sheet` chooses a workbook's, `columns` and `codes` are
    as for `validate`, and `scheduler` is as for `score`.
    """
    with cluster_at(scheduler) as cluster:
        table = mapped_patients(patients, sheet=sheet, columns=columns or {}, codes=codes or {})
        scored = None
        if genotypes is not None:
            scored = score_genotypes(
                genotypes, score, ancestry=ancestry, whole_genome=whole_genome, cluster=cluster
            )
        families = None if pedigrees is None else read_families(pedigrees)
        women, joins = gather(Women.from_table(table), scored, families)
        keys = None if models is None else several(models)
        result = assess_cohort(women, models=keys, cluster=cluster).frame(table.sheet.cells)
    result.attrs["messages"] = messages(table, women, scored, joins)
    return result


def concordance(assessed: pd.DataFrame, threshold: float = THRESHOLD) -> pd.DataFrame:
    """For each pair of models in a result of `assess`, who is at or above a 5-year risk."""
    columns = {key: assessed[f"{key}_5y"] for key in MODELS if f"{key}_5y" in assessed}
    risks = {key: column.to_numpy(float) for key, column in columns.items() if column.notna().any()}
    if any(np.nanmax(risk) > 1 for risk in risks.values()):
        raise InputError("Risks must be proportions, such as 0.0167, and not percentages.")
    return agreement.concordance(risks, threshold)


def absolute_risk(
    z: ArrayLike, age: ArrayLike, end_age: ArrayLike, *, or_per_sd: float, population: str
) -> pd.Series:
    """The risk from `age` to `end_age` for each standardised score, with no other risk factor.

    The three may be single values or sequences. The result has the index of `z`, if it has one.
    """
    place, log_or = _checked(population, or_per_sd)
    try:
        given = [np.asarray(each, dtype=float).ravel() for each in (z, age, end_age)]
        scores, ages, ends = np.broadcast_arrays(*given)
    except ValueError:
        raise InputError("z, age and end_age must be numbers, single or of one length.") from None
    if (abs(scores) > prs.LARGEST_Z).any():
        raise InputError(f"z must lie within {prs.LARGEST_Z} of 0: it is in SDs, not a percentile.")
    _check_ages(ages, ends)
    risks = np.empty(len(scores))
    for start in range(0, len(scores), WOMEN_AT_ONCE):
        some = slice(start, start + WOMEN_AT_ONCE)
        same = np.ones(len(scores[some]), dtype=int)
        risks[some] = prs.absolute_risk(
            place * same, log_or * same, scores[some], ages[some], ends[None, some]
        )[0]
    return pd.Series(risks, index=z.index if isinstance(z, pd.Series) else None, name="risk")


def band_risks(
    age: float,
    end_age: float,
    *,
    or_per_sd: float,
    population: str,
    bands: Sequence[score_bands.Band] = score_bands.BANDS,
) -> pd.DataFrame:
    """The mean risk of the women in each band of percentiles, such as (99, 100)."""
    place, log_or = _checked(population, or_per_sd)
    ages, ends = np.array([age], dtype=float), np.array([[end_age]], dtype=float)
    _check_ages(ages, ends)
    if not bands or not all(0 <= low < high <= 100 for low, high in bands):
        raise InputError("Each band must run upward between percentiles 0 and 100.")
    risks = score_bands.band_risks(place, log_or, bands, ages, ends)[0, 0]
    return pd.DataFrame(bands, columns=["from_percentile", "to_percentile"]).assign(risk=risks)


def _checked(population: str, or_per_sd: float) -> tuple[int, float]:
    if population not in rates.KEYS:
        raise InputError(f"population must be one of {', '.join(rates.KEYS)}.")
    if not 1 / prs.LARGEST_OR <= or_per_sd <= prs.LARGEST_OR:
        raise InputError(f"or_per_sd must be an odds ratio of at most {prs.LARGEST_OR}.")
    return rates.KEYS.index(population), float(np.log(or_per_sd))


def _check_ages(ages: np.ndarray, ends: np.ndarray) -> None:
    if not np.all((ages >= 0) & (ages <= ends) & (ends <= rates.LAST_AGE)):
        raise InputError(
            f"Ages must run upward from 0 to at most {rates.LAST_AGE}, where the rates end."
        )
