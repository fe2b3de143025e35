"""Gail against the R package BCRA 2.1.2, on 1,500 generated women. Its risks are in percent."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from prs_core.assessment.cohort import assess_cohort
from prs_core.models import gail
from prs_core.models.women import Women
from prs_core.tables.patients import read_patients
from tests.models.support import answers, risks_of

CASES = answers("bcra_cases", float_precision="round_trip")
AS_BCRA = {
    "id": "ID",
    "age": "T1",
    "end_age": "T2",
    "n_biopsies": "N_Biop",
    "hyperplasia": "HypPlas",
    "age_menarche": "AgeMen",
    "age_first_birth": "Age1st",
    "n_relatives": "N_Rels",
    "race_code": "Race",
}
WOMEN = Women.from_table(read_patients(CASES[list(AS_BCRA)].rename(columns=AS_BCRA)))
MODEL = gail.Gail()


@pytest.mark.parametrize(
    ("column", "curve", "end_ages"),
    [
        ("risk_pct_end_age", MODEL.risk, CASES["end_age"]),
        ("risk_pct_5y", MODEL.risk, CASES["age"] + 5),
        ("risk_pct_10y", MODEL.risk, CASES["age"] + 10),
        ("risk_pct_to90", MODEL.risk, CASES["age"] * 0 + 90),
        ("avg_pct_5y", MODEL.average, CASES["age"] + 5),
        ("avg_pct_to90", MODEL.average, CASES["age"] * 0 + 90),
    ],
)
def test_arithmetic_equals_bcra(column, curve, end_ages):
    rows = np.flatnonzero(CASES[column].notna())
    assert len(rows) > 1100
    risks = curve(WOMEN.take(rows), end_ages.to_numpy()[None, rows])[0]
    assert_allclose(risks * 100, CASES[column][rows], rtol=0, atol=1e-9)


def test_relative_risks_equal_bcra():
    rows = np.flatnonzero(CASES["bcra_error"] == 0)
    expected = CASES.loc[rows, ["rr_under50", "rr_50plus"]].T
    assert_allclose(gail.relative_risks(WOMEN.take(rows)), expected, rtol=1e-12)


@pytest.mark.parametrize("horizon", ["5y", "10y"])
def test_refuses_what_bcra_refuses_and_ages_outside_35_to_85(horizon):
    result = assess_cohort(WOMEN, models=["gail"]).models["gail"]
    expected = CASES[f"risk_pct_{horizon}"].where(CASES["age"].between(35, 85))
    assert_allclose(getattr(result, f"risk_{horizon}") * 100, expected, rtol=0, atol=1e-9)
    assert_array_equal(result.refusal.notna(), np.isnan(result.risk_5y))


@pytest.mark.parametrize(
    ("broad", "group", "said"),
    [
        ("hispanic", "hispanic_us_born", "born in the US"),
        ("asian", "other_asian", "Other Asian"),
        ("other", "white", "White women"),
        (None, "white", "White women"),
    ],
)
def test_a_broad_race_takes_a_stated_group(broad, group, said):
    result = risks_of("gail", age=50, race=broad)
    assert result.risk_5y == risks_of("gail", age=50, race=group).risk_5y
    assert said in result.note[0]


def test_no_atypia_without_a_biopsy_changes_nothing():
    history = {"age": 50, "race": "white", "biopsies": 0}
    with_finding = risks_of("gail", **history, biopsy_result="no_atypia")
    assert with_finding.risk_5y == risks_of("gail", **history).risk_5y


def test_atypia_is_not_dropped_when_the_number_of_biopsies_is_unknown():
    result = risks_of("gail", age=50, biopsy_result="atypical_hyperplasia")
    assert np.isnan(result.risk_5y[0])
    assert "number of biopsies" in result.note[0]
