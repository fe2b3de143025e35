"""From genotypes and phenotypes to a study that is split, cleaned and scanned."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prs_core.errors import InputError
from prs_core.progress import Progress, part
from prs_core.training import quality
from prs_core.training.chunks import DosageSource, read_dosages
from prs_core.training.components import principal_components, thin
from prs_core.training.development import Development
from prs_core.training.people import SETS, People, complete_split
from prs_core.training.phenotypes import Phenotypes
from prs_core.training.quality import Flow
from prs_core.training.scan import fit_null, scan
from prs_core.training.settings import CASE_ONLY, OVERALL, SUBTYPES, Settings
from prs_core.training.variants import Variants
from prs_core.wording import counted

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

FEWEST_CASES = (25, 10, 10)
"""In training, validation and test; as many controls are needed."""


@dataclass(frozen=True)
class Prepared:
    """The study for the methods, and beside it what they must not see."""

    development: Development
    test: People
    flow: Flow
    components: pd.DataFrame
    """A column per principal component, indexed by the people's numbers in the genotype file."""


def prepare(
    source: DosageSource,
    variants: Variants,
    samples: int,
    phenotypes: Phenotypes,
    settings: Settings,
    progress: Progress,
    cluster: "Cluster | None" = None,
) -> Prepared:
    """Split, then control quality, compute principal components and scan.

    Call rates, allele frequencies, kinship and the components look at no outcome, and use
    everybody: relatives must be found across the sets.
    """
    flow = Flow(variants.genome_order, np.arange(samples), notes=list(phenotypes.notes))
    flow.record("In the genotype file")
    flow.record("On chromosomes 1 to 22 or X, and listed once", variants=variants.usable[flow.rows])
    people = phenotypes.people.take(phenotypes.known)
    flow.record("Outcome and covariates known", people=np.isin(flow.people, people.numbers))
    strata = people.case * (1 + np.nan_to_num(people.er_positive, nan=2).astype(int))
    random = np.random.default_rng(settings.seed)
    split = complete_split(phenotypes.split[phenotypes.known], strata, random)
    _require_enough([people.take(split == name) for name in SETS], "")

    training_case = np.full(samples, np.nan)
    training_case[people.numbers] = np.where(split == SETS[0], people.case, np.nan)
    quality.control_quality(source, variants, flow, training_case, settings, part(progress, 0, 0.4))
    passed = np.isin(people.numbers, flow.people)
    people, split = people.take(passed), split[passed]
    _require_enough([people.take(split == name) for name in SETS], " after quality control")

    progress(0.4, "Principal components")
    components = _components(source, variants, flow, settings)
    covariates = pd.concat([people.covariates.set_axis(flow.people), components], axis=1)
    people = replace(people, covariates=covariates)
    train, validation, test = (people.take(split == name) for name in SETS)
    adjusted = {outcome: train.adjusted(outcome) for outcome in _outcomes(train, validation, flow)}
    nulls = [fit_null(*each) for each in adjusted.values()]
    found = scan(source, flow.rows, train.numbers, nulls, part(progress, 0.5, 1), cluster)
    scans = dict(zip(adjusted, found, strict=True))
    groups = phenotypes.factor_groups
    study = Development(
        source, variants, flow.rows, train, validation, adjusted, scans, settings, groups
    )
    return Prepared(study, test, flow, components)


def _require_enough(sets: list[People], when: str) -> None:
    names = ("training", "validation", "test")
    for name, people, fewest in zip(names, sets, FEWEST_CASES, strict=True):
        cases, controls = int(people.case.sum()), int((~people.case).sum())
        if min(cases, controls) < fewest:
            raise InputError(
                f"The {name} set has {counted(cases, 'case')} and {counted(controls, 'control')}"
                f"{when}. It needs at least {fewest} of each."
            )


def _outcomes(train: People, validation: People, flow: Flow) -> list[str]:
    """The subtypes too, if each has enough cases to fit and to choose."""
    names = [*SUBTYPES, CASE_ONLY]
    outcome = train.adjusted(OVERALL)[0]
    if left_out := int(np.isnan(outcome).sum()):
        flow.notes.append(
            f"The adjusted fits leave out {left_out:,} of the training people, whose category of "
            "a covariate holds only cases or only controls."
        )
    fitted = [(train.adjusted(name)[0] == side).sum() for name in names for side in (0, 1)]
    choosing = [(validation.outcome(name) == 1).sum() for name in SUBTYPES]
    if min(fitted) >= FEWEST_CASES[0] and min(choosing) >= FEWEST_CASES[1]:
        return [OVERALL, *names]
    if not np.isnan(train.er_positive).all():
        flow.notes.append(
            f"No subtype scores were built: each ER status needs {FEWEST_CASES[0]} training cases "
            f"and {FEWEST_CASES[1]} validation cases."
        )
    return [OVERALL]


def _components(
    source: DosageSource, variants: Variants, flow: Flow, settings: Settings
) -> pd.DataFrame:
    """Ten, as in Gao 2022, from a genome-wide array; two, as in Hou 2022, from fewer variants."""
    none = pd.DataFrame(index=flow.people)
    rows = quality.genome_wide_rows(variants, flow.rows)
    supplied = any(re.fullmatch(r"pc\W?\d+", name.strip(), re.I) for name in settings.adjust)
    if settings.components == 0 or (supplied and settings.components is None):
        return none
    if len(rows) >= quality.FEWEST_GENOME_WIDE:
        count = settings.components or (10 if len(rows) == quality.ENOUGH_GENOME_WIDE else 2)
        dosages = read_dosages(source, rows, flow.people)
        dosages = dosages[thin(dosages, variants.chromosome[rows])]
        if len(dosages) > 10 * count:
            names = [f"genotype PC{number + 1}" for number in range(count)]
            return pd.DataFrame(principal_components(dosages, count)[0].T, flow.people, names)
    flow.notes.append(
        "No principal components were computed: from so few independent variants they would "
        "absorb the signal. If ancestry varies, supply components as columns and adjust for them."
    )
    return none
