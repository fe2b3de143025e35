"""Against the R package BayesMendel 2.1-4 (BayesMendel Lab), run on 206 generated families.

`answers_2008.csv` is the package with its own tables, which are kept beside it for this test.
`answers_2020.csv` is the package's code given the tables that we ship.
"""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from prs_core.models import brcapro, gail
from prs_core.models.registry import MODELS
from prs_core.pedigree import kinship
from prs_core.pedigree.carriers import genotype_probabilities, inherit
from prs_core.pedigree.checks import problems
from prs_core.pedigree.columns import Families
from prs_core.pedigree.evidence import FamilyEvidence
from prs_core.pedigree.formats import read_families
from prs_core.pedigree.likelihood import likelihoods
from prs_core.pedigree.penetrance import GENOTYPES, RACES, Onset, by_age, shipped_penetrance
from tests.models.support import women_of

DATA = Path(__file__).parent / "data"
CASES = pd.read_csv(DATA / "cases.csv")
RACE = np.array([RACES.index(race) for race in CASES["race"]])
PROBABILITIES = [f"p_{genotype}" for genotype in GENOTYPES]


def reference_table():
    people = pd.read_csv(DATA / "people.csv", dtype=str, keep_default_na=False)
    counselee = people["family"].map(CASES.set_index("family")["counselee"].astype(str))
    # In one family BayesMendel takes the age now for an undated diagnosis, where the product sums
    # over the possible ages (see test_likelihood.py). Give it the age that BayesMendel assumed.
    undated = (people["breast_age"] == "unknown") & (people["age"] != "")
    people.loc[undated, "breast_age"] = people["age"]
    return people.assign(counselee=np.where(people["id"] == counselee, "yes", ""))


@pytest.fixture(scope="module")
def families():
    return read_families(reference_table())


def has(feature):
    return CASES["features"].str.contains(feature).to_numpy()


def penetrance_2008():
    carriers = pd.read_csv(DATA / "penetrance_2008.csv")
    by_race = pd.read_csv(DATA / "noncarrier_by_race_2008.csv")
    onsets = {}
    for cancer, sexes in (("breast", ["female", "male"]), ("ovarian", ["female"])):
        density = np.zeros((len(RACES), 2, 111, 4))
        for place, sex in enumerate(sexes):
            density[:, place] = by_age(carriers, GENOTYPES, sex=sex, cancer=cancer)
            density[1:, place, :, 0] = by_age(by_race, list(RACES[1:]), sex=sex, cancer=cancer).T
        onsets[cancer] = Onset(cancer, density.reshape(-1, 111, 4))
    return replace(shipped_penetrance(), **onsets)


def without_other_cancers(penetrance):
    return replace(penetrance, other_cancer_free=np.ones_like(penetrance.other_cancer_free))


def with_typical_ages(pedigree):
    """BayesMendel's default invents an age for a healthy relative; the product does not."""
    typical = pd.read_csv(DATA / "typical_ages.csv", index_col="relative")
    kinds = {}
    for who, role in kinship.blood_relatives(pedigree).items():
        role = role.split()[-1] if "half sister" in role or "half brother" in role else role
        kinds[who] = "niece_or_nephew" if role in ("niece", "nephew") else role.replace(" ", "_")
    for person in pedigree.people:
        if person.age is None:
            age, kind = pedigree[pedigree.counselee].age, kinds.get(person.id)
            if kind in typical.index:
                number = list(kinds.values()).count(kind)
                age = int(typical.loc[kind].iloc[(number > 1) + (number > 4)])
            pedigree = pedigree.with_person(replace(person, age=age))
    return pedigree


def counselees_genotypes(families, penetrance):
    found = genotype_probabilities(families, RACE, penetrance)[families.counselee]
    rows = np.flatnonzero(has("typical_age"))
    blank = families.take(rows)
    filled = Families.of({str(row): with_typical_ages(families.pedigree(row)) for row in rows})
    # The invented ages count for breast and ovarian cancer, but not for other cancers.
    plain = without_other_cancers(penetrance)
    other = likelihoods(blank, RACE[rows], penetrance) / likelihoods(blank, RACE[rows], plain)
    found[rows] = inherit(blank, likelihoods(filled, RACE[rows], plain) * other)[blank.counselee]
    return found


def test_every_reference_family_is_possible(families):
    assert list(families.ids) == list(CASES["family"])
    assert set(problems(families)) == {""}


@pytest.mark.parametrize("release", ["2008", "2020"])
def test_carrier_probabilities(families, release):
    penetrance = penetrance_2008() if release == "2008" else shipped_penetrance()
    answers = pd.read_csv(DATA / f"answers_{release}.csv", index_col="family")
    found = pd.DataFrame(counselees_genotypes(families, penetrance), families.ids, PROBABILITIES)
    allowed = np.select([has("unknown_diagnosis_age"), has("one_parent")], [5e-4, 2e-4], 1e-10)
    error = (found.loc[answers.index] - answers[PROBABILITIES]).abs().max(axis=1, skipna=False)
    assert len(error) >= 202
    assert error[~(error <= pd.Series(allowed, families.ids)[error.index])].to_dict() == {}


@pytest.mark.parametrize(
    ("outcome", "risk"),
    [
        ("breast", MODELS["brcapro"].risk),
        ("ovarian", brcapro.ovarian_risk),
        ("combined", MODELS["brcapro_bcrat"].risk),
    ],
)
def test_future_risks(families, outcome, risk):
    """From the package's genotype probabilities and Gail relative risks, which are tested apart."""
    answers = pd.read_csv(DATA / "answers_2020.csv", index_col="family").reindex(families.ids)
    rows = np.flatnonzero(answers[f"{outcome}_5y"].notna())
    answers, cases = answers.iloc[rows], CASES.iloc[rows]
    her = families.people.take(families.counselee[rows])
    women = women_of(
        age=her.age,
        race=cases["gail_group"].where(cases["race"] != "native_american", "native_american"),
        mastectomy=np.where(her.has("mastectomy_age"), "yes", "no"),
    )
    evidence = replace(
        FamilyEvidence.absent(len(rows)),
        reason=np.full(len(rows), "", dtype=object),
        genotype=answers[PROBABILITIES].to_numpy(),
        oophorectomy=her.has("oophorectomy_age"),
    )
    ends = np.array([her.age + 5, her.age + 10, np.full(len(her), 85)])
    with patch.object(gail, "relative_risks", lambda _: cases.filter(like="gail_rr").to_numpy().T):
        found = risk(replace(women, families=evidence), ends).T
    expected = answers.filter(like=outcome).to_numpy()
    defined = ~np.isnan(expected)
    assert defined.sum() > 300
    np.testing.assert_allclose(found[defined], expected[defined], rtol=0, atol=1e-10)
