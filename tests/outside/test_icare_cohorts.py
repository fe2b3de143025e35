"""Py-iCARE's validation cohorts, converted to our columns, against pROC's and glm's answers."""

import numpy as np
import pandas as pd
import pytest

from prs_core.validation.entry import validate


@pytest.fixture
def icare(outside):
    return lambda name: pd.read_csv(outside / "public" / "validation" / "icare" / f"{name}.csv.gz")


@pytest.mark.parametrize(
    ("name", "cancers", "within_5_years"), [("bpc3", 1715, 912), ("lit", 1889, 1037)]
)
def test_the_counts_of_a_followed_cohort(icare, name, cancers, within_5_years):
    women = icare(f"{name}_validation_cohort_data")
    cancer = women["observed_outcome"] == 1
    table = pd.DataFrame(
        {
            "id": women["id"],
            "age": women["study_entry_age"],
            "follow_up_years": women["time_of_onset"].where(cancer, women["observed_followup"]),
            "outcome": women["observed_outcome"],
        }
    )
    tables = validate(table, by=[], bootstrap=100)
    ratio = tables["metrics"].query("model == 'gail' and metric == 'observed_expected'").iloc[0]
    assert (ratio["n"], ratio["cases"]) == (50_000, within_5_years)
    assert ratio["estimate"] == pytest.approx(within_5_years / tables["women"]["gail_5y"].sum())
    hazard = validate(table, scores="age", by=[])["metrics"].query("metric == 'hr_per_sd'")
    assert hazard["cases"].item() == cancers


def test_the_nested_case_control_set(icare):
    women = icare("bpc3_validation_nested_case_control_data")
    variants = icare("bpc3_breast_cancer_72_snps_info")
    score = women[variants["snp_name"]].to_numpy() @ np.log(variants["snp_odds_ratio"].to_numpy())
    table = pd.DataFrame({"case": women["observed_outcome"], "score": score})
    metrics = validate(table, scores="score")["metrics"].set_index("metric")
    assert metrics.loc["auc", ["n", "cases"]].tolist() == [5285, 1251]
    assert metrics.loc["auc", "estimate"] == pytest.approx(0.5374, abs=5e-5)
    assert metrics.loc["or_per_sd", "estimate"] == pytest.approx(1.1394, abs=5e-5)
