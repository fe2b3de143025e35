"""Short follow-up, a handful of cases and tied values must not pass for evidence."""

import numpy as np
import pandas as pd
import pytest

from prs_core import validate
from prs_core.cli import main
from prs_core.errors import TableError
from prs_core.validation.discrimination import adjusted_auc


@pytest.fixture(scope="module")
def cohort():
    random = np.random.default_rng(0)
    score = random.normal(size=1500)
    times = random.exponential([[70], [50], [15]], (3, 1500))
    times[0] /= np.exp(score / 2)
    return pd.DataFrame(
        {
            "follow_up_years": times.min(axis=0).clip(max=9),
            "outcome": np.where(times.min(axis=0) > 9, 0, (times.argmin(axis=0) + 1) % 3),
            "score": score,
            "risk": 0.05 * np.exp(score / 2),
            "flat": 0.03,
            "site": random.choice(["A", "B", "C"], 1500),
        }
    )


def cut_off(cohort, years):
    time = cohort["follow_up_years"]
    outcome = cohort["outcome"].where(time <= years, 0)
    return cohort.assign(follow_up_years=np.minimum(time, years), outcome=outcome)


def tables(cohort, **options):
    return validate(cohort, **{"risks": ["risk"], "by": [], "bootstrap": 50, **options})


def test_early_deaths_are_not_the_controls_of_a_short_study(cohort, tmp_path):
    short = cut_off(cohort, 3)
    short.loc[0, ["follow_up_years", "outcome"]] = 3.1, 1  # the last woman left has cancer
    short.to_csv(tmp_path / "short.csv", index=False)
    options = "--risk=risk", "--score=score", "--bootstrap=50", f"--output={tmp_path}"
    with pytest.raises(SystemExit, match="0"):
        main(["validate", str(tmp_path / "short.csv"), *options])
    defined = pd.read_csv(tmp_path / "metrics.csv").dropna(subset="estimate")
    assert defined["metric"].tolist() == ["hr_per_sd", "harrell_c"]
    assert not (tmp_path / "roc.csv").exists()
    assert "there are no controls for a 5-year" in (tmp_path / "report.html").read_text("utf-8")


def test_nor_of_a_site_with_short_follow_up(cohort):
    mixed = cut_off(cohort, np.where(cohort["site"] == "C", 3, 9))
    found = tables(mixed, scores=["score"], by=["site"])
    assert set(found["metrics"].dropna(subset="estimate")["group"]) == {"all", "site=A", "site=B"}
    assert found["meta_analysis"]["groups"].tolist() == [2]


@pytest.mark.parametrize("rules", [[], ["short-follow-up"]])
def test_an_extract_cut_off_in_days_has_five_whole_years(cohort, rules):
    exact = cut_off(cohort[~cohort["follow_up_years"].between(4.99, 5)], 5)
    time = exact["follow_up_years"]
    days = np.where(exact.index % 4, 1826, 1827)
    in_days = exact.assign(follow_up_years=time.mask(time == 5, days / 365.25))
    found, expected = (tables(each, rules=rules)["metrics"] for each in (in_days, exact))
    pd.testing.assert_frame_equal(found, expected)


def test_follow_up_for_the_events_alone_is_refused(cohort):
    time = cohort["follow_up_years"].where(cohort["outcome"] > 0)
    with pytest.raises(TableError, match="only for women who had cancer or died"):
        tables(cohort.assign(follow_up_years=time))


@pytest.mark.parametrize(("cases", "enough"), [(1, False), (4, False), (5, True)])
def test_a_handful_of_cases_gives_no_test_and_no_resampled_interval(cohort, cases, enough):
    spare = cohort.query("site == 'C' and outcome == 1 and follow_up_years <= 5").index[cases:]
    found = tables(cohort.drop(spare), risks=["risk", "flat"], by=["site"])
    figures = found["metrics"].query("group == 'site=C' and model == 'risk'").set_index("metric")
    assert figures["estimate"].notna().all()
    assert figures["low"][["auc", "observed_expected", "tpr"]].notna().tolist() == [enough] * 3
    tests = found["comparisons"].query("within == 'site=C' or second == 'site=C'")
    assert tests["p"].notna().tolist() == [enough] * 5


def test_rounding_error_is_no_difference_between_groups(cohort):
    tests = tables(cohort, risks=["flat"], by=["site"])["comparisons"]
    assert tests["p"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("slope", [0, 0.03])
def test_a_score_that_the_covariates_explain_has_an_adjusted_auc_of_a_half(slope):
    random = np.random.default_rng(0)
    age = random.integers(40, 80, 500).astype(float)
    case = random.random(500) < (age - 40) / 60
    assert adjusted_auc(0.03 + slope * age, case, age[:, None], replicates=0).value == 0.5
