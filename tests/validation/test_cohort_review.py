"""The review's summaries against pandas, and the simulator against its own truth."""

import numpy as np
import pandas as pd
import pytest

from prs_core.figures import cohort as figures
from prs_core.simulation.cohort import simulate_cohort
from prs_core.validation import review
from prs_core.validation.bootstrap import Resamples, Sample, bootstrap, percentile_interval
from prs_core.validation.calibration import observed_expected
from prs_core.validation.characteristics import table_one
from prs_core.validation.correlation import correlations
from prs_core.validation.discrimination import auc
from prs_core.validation.follow_up import FollowUp
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet

THRESHOLD = 0.0167


@pytest.fixture(scope="module")
def whole():
    example = simulate_cohort(3000, seed=4)
    table = example.table.assign(prs_z=example.z, prs_ancestry=example.ancestry)
    return build_cohort(cohort_sheet(table), Layout())


@pytest.fixture(scope="module")
def cohort(whole):
    return whole.filtered({"site": ["Site A", "Site C"]}, (45, 69))


@pytest.fixture(scope="module")
def women(whole):
    return whole.results().query("site != 'Site B' and 45 <= age <= 69")


def test_table_one(cohort, women):
    table = table_one(cohort, "site").set_index(["Characteristic", "Value"]).sort_index()
    assert table.columns.tolist() == ["All women", "Site A", "Site C"]
    assert (
        table.loc[("Age", "Mean (SD)"), "All women"]
        == f"{women.age.mean():.2f} ({women.age.std():.2f})"
    )
    childless = women[women["site"] == "Site C"]["first_birth_age"] == "none"
    found = table.loc[("Age at first birth", "No live birth"), "Site C"]
    assert found == f"{childless.sum()} ({childless.mean():.1%})"
    assert table.loc[("Breast density", "Unknown"), "All women"].startswith(
        f"{women.density.isna().sum()} "
    )


def test_over_the_threshold_counts_only_women_with_a_risk(cohort, women):
    table = review.over_threshold(cohort, THRESHOLD, "race").set_index(["group", "model"])
    for group, risks in (
        ("all", women["bcsc_5y"]),
        ("race=black", women["bcsc_5y"][women.race == "black"]),
    ):
        high = (risks >= THRESHOLD).sum()
        assert table.loc[group, "bcsc"].tolist() == pytest.approx(
            [risks.count(), high, high / risks.count(), risks.mean()]
        )
        listed = review.sides(cohort, THRESHOLD, {"bcsc": True}) & review.in_group(
            cohort, group, "race"
        )
        assert listed.sum() == high


def test_whom_the_score_moves(cohort, women):
    moved = review.moved_by_score(cohort, THRESHOLD).set_index("model").loc["gail"]
    assert moved["up"] == len(women.query("gail_5y < @THRESHOLD <= gail_prs_5y")) > 0
    assert moved["down"] == len(women.query("gail_prs_5y < @THRESHOLD <= gail_5y")) > 0


def test_histograms_and_the_grid_lose_nobody(cohort, women):
    bins = review.risk_histograms(cohort).query("model == 'gail'")
    assert (
        bins["women"].tolist()
        == np.histogram(women["gail_5y"].dropna(), [*bins["low"], 1])[0].tolist()
    )
    assert review.percentile_histogram(cohort)["women"].sum() == len(women)
    grid = review.pair_grid(cohort, "gail", "bcsc", THRESHOLD)
    high_by_gail_only = grid.query("first >= @THRESHOLD > second")["women"].sum()
    assert high_by_gail_only == len(women.query("gail_5y >= @THRESHOLD > bcsc_5y"))
    for x, y, count in grid.iloc[::20].to_numpy():
        assert review.in_grid_cell(cohort, {"gail": x, "bcsc": y}, THRESHOLD).sum() == count


def test_correlations(cohort, women):
    found = correlations(cohort).set_index("factor")["spearman"]
    for factor in ("age", "menarche_age"):
        assert found[factor] == pytest.approx(women["prs_z"].corr(women[factor], method="spearman"))


def test_a_chart_holds_no_more_for_more_women(whole, cohort):
    charts = [
        figures.risk_distributions(review.risk_histograms(each), figures.looks_of(each), THRESHOLD)
        for each in (whole, cohort)
    ]
    assert [len(trace.x) for trace in charts[0].data] == [len(trace.x) for trace in charts[1].data]


def test_the_simulator_repeats_and_its_true_model_is_ours(whole):
    pd.testing.assert_frame_equal(
        simulate_cohort(50, seed=1).table, simulate_cohort(50, seed=1).table
    )
    assessed = whole.results().dropna(subset="bcsc_prs_5y")
    assert assessed["bcsc_prs_5y"].tolist() == pytest.approx(assessed["true_risk"].tolist())
    assert whole.synthetic


def test_the_true_model_has_oe_near_one_and_intervals_that_cover():
    table = simulate_cohort(1_000_000, seed=0).table
    outcome, risk = table["outcome"].array, table["true_risk"].to_numpy()
    women = FollowUp(table["follow_up_years"].to_numpy(), outcome == "cancer", outcome == "death")
    assert observed_expected(risk, women).value == pytest.approx(1, abs=0.025)
    assert not women.known.all()

    true_auc = auc(risk[women.known], women.case[women.known]).value
    covered = []
    for rows in np.arange(len(risk)).reshape(200, -1):
        part, everyone = women.take(rows), np.arange(len(rows))
        draws = bootstrap(
            [risk[rows]],
            part.case,
            [Sample(everyone, part.weight)],
            Resamples.of(len(rows), 383, seed=rows[0]),
        )
        ratio, area = (
            percentile_interval(draws[name][0, 0]) for name in ("observed_expected", "auc")
        )
        formula = observed_expected(risk[rows], part)
        covered.append(
            [
                ratio.low < 1 < ratio.high,
                formula.low < 1 < formula.high,
                area.low < true_auc < area.high,
            ]
        )
    # Three standard errors of a 95% rate over 200 cohorts.
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.046)
