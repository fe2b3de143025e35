"""Every registered model has a reference check that fails when one of its formulas is broken."""

import inspect
import textwrap

import pytest

from prs_core.models import bcsc, brcapro, gail, icare_lit, prs, with_score
from prs_core.models.registry import MODELS
from prs_core.pedigree import future
from prs_core.pedigree.formats import read_families
from tests.models import test_absolute_risk, test_bcsc, test_gail, test_icare_lit
from tests.pedigree import test_brcapro_reference


def bayesmendel(outcome, key):
    families = read_families(test_brcapro_reference.reference_table())
    test_brcapro_reference.test_future_risks(families, outcome, MODELS[key].risk)


def with_score_added(key):
    check = test_absolute_risk.test_only_the_relatives_that_the_model_counts_are_taken_off
    check(key, "white", most=1, relatives=1, age=42)


# By model: a function, a piece of its source, what replaces that, and the check.
BREAKS = {
    "gail": (
        (gail.relative_risks, "log_risk +=", "log_risk -="),
        lambda: test_gail.test_refuses_what_bcra_refuses_and_ages_outside_35_to_85("5y"),
    ),
    "bcsc": (
        (bcsc.multiplier, "* family", "/ family"),
        test_bcsc.test_whole_model_with_its_refusals,
    ),
    "brcapro": (
        (future._curves, "hazard + hazards[age, -1]", "hazard"),
        lambda: bayesmendel("breast", "brcapro"),
    ),
    "brcapro_bcrat": (
        (brcapro.BrcaproBcrat.risk, "/ means", "* means"),
        lambda: bayesmendel("combined", "brcapro_bcrat"),
    ),
    "icare_lit": (
        (icare_lit.IcareLit.risk, "surviving * after", "after"),
        test_icare_lit.test_changes_model_at_50,
    ),
    "prs": (
        (prs.absolute_risk, "log_or * z", "log_or * z * 1.001"),
        test_absolute_risk.test_equals_icare_under_its_yearly_rule_and_the_exact_integral_under_ours,
    ),
    "gail_prs": (
        (gail.Gail.risk, "under_50 * hazard_ratio", "under_50"),
        lambda: with_score_added("gail"),
    ),
    "bcsc_prs": (
        (with_score.score_ratio, "(1 + relatives)", "1"),
        lambda: with_score_added("bcsc"),
    ),
    "icare_lit_prs": (
        (icare_lit._span, "relative_risks * hazard_ratio", "relative_risks"),
        lambda: with_score_added("icare_lit"),
    ),
}


@pytest.mark.parametrize("key", MODELS)
def test_a_broken_formula_fails_the_reference_check(key, monkeypatch):
    assert key in BREAKS, "A new model needs a check against outside answers, named in BREAKS."
    (function, right, wrong), check = BREAKS[key]
    source = textwrap.dedent(inspect.getsource(function))
    assert source.count(right) == 1

    def compile_with(formula):
        names = dict(function.__globals__)
        exec(source.replace(right, formula), names)
        monkeypatch.setattr(function, "__code__", names[function.__name__].__code__)

    # The control takes the same path, so that only the formula can be what fails.
    compile_with(right)
    check()
    compile_with(wrong)
    with pytest.raises(AssertionError):
        check()
