"""Against Guan et al.'s simulation (BayesMendel 2.1-6.1) and the CanRisk service's own parser."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prs_core.assessment.cohort import assess_cohort
from prs_core.assessment.family import with_families
from prs_core.fields.kinds import NEVER
from prs_core.models import brcapro
from prs_core.models.women import Women
from prs_core.pedigree import checks
from prs_core.pedigree.carriers import genotype_probabilities
from prs_core.pedigree.family import CANCERS, MARKERS
from prs_core.pedigree.formats import canrisk_bytes, patient_answers, read_families, table_bytes
from prs_core.pedigree.penetrance import GENOTYPES, shipped_penetrance
from prs_core.sources import Upload

PROBABILITIES = [f"p_{genotype}" for genotype in GENOTYPES]
RISKS = [f"{kind}_{years}y" for years in (5, 10) for kind in ("breast", "ovarian", "combined")]
LETTERS = {"negative": "N", "positive": "P"}
CATEGORIES = {
    "menarche_age": "menarche_age",
    "parity": "births",
    "age_of_first_live_birth": "first_birth_age",
    "age_of_menopause": "menopause_age",
    "bmi": "bmi",
    "alcohol_intake": "alcohol_g_per_day",
    "oral_contraception": "contraceptive_use",
    "mht": "hormone_therapy",
}
HORMONES = {"never/former": ("never", "former"), "current e-type": ("current_estrogen",)}


@pytest.fixture(scope="module")
def guan(outside):
    folder = outside / "public/pedigree/guan_simulation"
    people, answers = (pd.read_csv(folder / f"{name}.csv.gz") for name in ("people", "answers"))
    families = read_families(people.assign(counselee=people["id"] == 50))
    history = {
        "age": answers["age"],
        "menarche_age": answers["age_menarche"].replace(99, np.nan),
        "first_birth_age": answers["age_first_birth"].replace({99: np.nan, 98: NEVER}),
        "biopsies": answers["biopsies"].replace(99, np.nan),
        "biopsy_result": answers["hyperplasia"].map({0: "no_atypia", 1: "atypical_hyperplasia"}),
    }
    women = with_families(Women.of(answers["family"].to_numpy(object), history), families)
    assert len(women) == len(families) == 2_000
    return women, families, answers


def risks(women, genotype):
    women = replace(women, families=replace(women.families, genotype=genotype))
    ends = women.age + np.array([[5], [10]])
    by_kind = [
        brcapro.Brcapro().risk(women, ends),
        brcapro.ovarian_risk(women, ends),
        brcapro.BrcaproBcrat().risk(women, ends),
    ]
    return np.stack(by_kind, axis=1).reshape(len(RISKS), -1).T


def test_gail_from_the_pedigrees_own_relatives(guan):
    women, _, answers = guan
    np.testing.assert_array_equal(
        women.number("first_degree_relatives"), answers["first_degree_relatives"]
    )
    gail = assess_cohort(women, models=["gail"]).five_year["gail"]
    adult = women.age >= 35
    np.testing.assert_allclose(gail[adult], answers["gail_5y"][adult], rtol=0, atol=1e-10)


def test_risks_from_their_probabilities(guan):
    women, _, answers = guan
    found = risks(women, answers[PROBABILITIES].to_numpy())
    np.testing.assert_allclose(found, answers[RISKS], rtol=0, atol=1e-10)


def test_probabilities_and_risks_from_the_pedigrees(guan):
    women, families, answers = guan
    tables = shipped_penetrance()
    tables = replace(tables, other_cancer_free=np.ones_like(tables.other_cancer_free))
    genotype = genotype_probabilities(families, brcapro.race_of(women), tables)[families.counselee]
    risk_error = abs(risks(women, genotype) - answers[RISKS].to_numpy())
    # Neither gives an ovarian risk after ovarian cancer.
    np.testing.assert_array_equal(np.isnan(risk_error), answers[RISKS].isna())
    risk_error = np.nan_to_num(risk_error)
    man = families.count(families.people.male & families.people.has("breast_age")) > 0
    for error, median, most, most_with_man in (
        (abs(genotype - answers[PROBABILITIES].to_numpy()), 1e-4, 1e-2, 5e-2),
        (risk_error[:, :3], 1e-5, 1e-3, 5e-3),
        (risk_error[:, 3:], 1e-5, 2e-3, 1e-2),
    ):
        assert np.median(error.max(axis=1)) <= median
        assert error[~man].max() <= most
        assert error[man].max() <= most_with_man


def as_parsed(person):
    def result(test):
        letter = (
            "HET" if (test.gene, test.result) == ("HOXB13", "positive") else LETTERS[test.result]
        )
        return f"{'T' if test.targeted else 'S'}:{letter}"

    ages = zip(
        ("bc1", "bc2", "oc", "prc", "pac"), (getattr(person, c) for c in CANCERS), strict=True
    )
    return {
        "id": person.id,
        "father": person.father or "0",
        "mother": person.mother or "0",
        "sex": person.sex[0].upper(),
        "age": str(person.age or 0),
        "twin": person.twin or "0",
        "ashkenazi": str(int(person.ancestry == "ashkenazi")),
        "cancers": {name: str(age) for name, age in ages if age},
        "tests": {test.gene.lower(): result(test) for test in person.tests},
        "markers": {m: LETTERS[getattr(person, m)] for m in MARKERS if getattr(person, m)},
    }


def falls_in(value, category):
    if isinstance(value, str):
        return value in HORMONES.get(category, category.split()[:1])
    low, _, high = category.partition("-") if "<" not in category[0] else ("0", "", category)
    if high.startswith("<"):
        return float(low) <= value < float(high[1:])
    return float(low) <= value <= float(high or low)


def test_every_canrisk_sample_reads_as_their_parser_does_and_survives_writing(outside):
    folder = outside / "public/pedigree/canrisk"
    parsed = json.loads((folder / "parsed.json").read_text(encoding="utf-8"))
    assert len(parsed) == 12
    for name, expected in parsed.items():
        families = read_families(folder / name)
        as_canrisk, as_table = (
            read_families(Upload(name, write(families))) for write in (canrisk_bytes, table_bytes)
        )
        assert set(checks.problems(families)) == {""}
        assert list(families.ids) == list(as_canrisk.ids) == [one["family"] for one in expected]
        assert as_canrisk.headers == families.headers
        for place, theirs in enumerate(expected):
            pedigree, header = families.pedigree(place), families.headers[place]
            assert pedigree.counselee == theirs["counselee"]
            assert list(map(as_parsed, pedigree.people)) == theirs["people"]
            assert as_canrisk.pedigree(place) == as_table.pedigree(place) == pedigree
            answers = patient_answers(header)
            assert answers.get("prs_z") == (theirs["prs_bc"] or {}).get("zscore")
            assert theirs["density"] == (header.get("stratus") and f"Stratus {header['stratus']}")
            assert "density" not in answers
            for category, label in theirs["categories"].items():
                assert falls_in(answers[CATEGORIES[category]], label), (name, category)
