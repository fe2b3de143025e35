import numpy as np
import pytest

from prs_core.pedigree import checks, findings
from prs_core.pedigree.formats import table_bytes
from prs_core.simulation.families import simulate_families

IDS = [f"W{number}" for number in range(1_000)]
AGES = np.linspace(20, 85, len(IDS))


def test_families_are_possible_and_fit_each_woman():
    wanted = np.resize([0, 1, 2, 4, np.nan], len(IDS))
    families = simulate_families(IDS, AGES, wanted, seed=3)
    her, stated = families.people.take(families.counselee), ~np.isnan(wanted)
    assert set(checks.problems(families)) == {""}
    np.testing.assert_array_equal(findings.affected_first_degree(families)[stated], wanted[stated])
    np.testing.assert_array_equal(her.age, np.floor(AGES))
    assert not (her.male | her.dead | her.has("breast_age") | her.has("ovarian_age")).any()


def test_old_women_have_had_breast_cancer_about_as_often_as_the_tables_say():
    people = simulate_families(IDS, AGES, seed=3).people
    old = ~people.male & (people.age >= 70)
    assert (people.event("breast_age")[old] <= 70).mean() == pytest.approx(0.085, abs=0.015)


def test_the_seed_decides():
    first, again, other = (
        table_bytes(simulate_families(IDS[:5], AGES[:5], seed=s)) for s in (1, 1, 2)
    )
    assert first == again != other
