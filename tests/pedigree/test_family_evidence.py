"""One source of truth: a woman's history and her pedigree, as the models see them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from prs_core.assessment.cohort import assess_cohort
from prs_core.assessment.family import with_families
from prs_core.assessment.relatives import review_family
from prs_core.errors import PedigreeError
from prs_core.models import brcapro
from prs_core.models.women import Women
from prs_core.pedigree import editing
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import GeneTest, Pedigree, Person
from prs_core.simulation.families import simulate_families
from prs_core.visit import Visit
from prs_core.visit.results import assess_visit
from tests.pedigree.builders import POSITIVE_BRCA1, family, pedigrees

HISTORY = {"age": 45, "race": "white", "density": "b"}
FOUR = ["gail", "bcsc", "brcapro", "brcapro_bcrat"]
AFFECTED = {"age": 60, "breast_age": 45}


def joined(pedigree, **answers):
    return with_families(Women.one(HISTORY | answers), Families.of({"patient": pedigree}))


def assessed(pedigree, **answers):
    """The 5-year risks of the models that give one, and every model's note."""
    result = assess_cohort(joined(pedigree, **answers), models=FOUR)
    risks = {key: risk[0] for key, risk in result.five_year.items()}
    return risks, {key: str(model.note[0]) for key, model in result.models.items()}


def test_gail_and_bcsc_count_mother_sisters_and_daughters_only():
    counts = {"sisters": 1, "brothers": 1, "daughters": 1, "paternal aunts": 1}
    roles = ("mother", "sister", "brother", "paternal_aunt", "maternal_grandmother")
    pedigree = family(counts, **dict.fromkeys(roles, AFFECTED), daughter={"breast_age": "unknown"})
    pedigree, half = editing.add_relative(pedigree, "1", "half sister by the mother")
    pedigree = pedigree.with_person(replace(pedigree[half], **AFFECTED))
    assert joined(pedigree, first_degree_relatives=0).number("first_degree_relatives") == [3]
    risks, notes = assessed(pedigree)
    by_hand = assess_cohort(Women.one(HISTORY | {"first_degree_relatives": 3})).five_year
    assert (risks["gail"], risks["bcsc"]) == (by_hand["gail"][0], by_hand["bcsc"][0])
    assert "male breast cancer; breast cancer on the father's side" in notes["gail"]
    assert "Does not account" not in notes["brcapro_bcrat"]


def test_a_lower_count_in_the_pedigree_is_used_and_said():
    woman = joined(family(mother={"age": 70}), first_degree_relatives=2)
    assert woman.number("first_degree_relatives") == [0]
    assert "check that it is complete" in woman.families.alert[0]


def test_a_blank_sister_may_be_the_one_whom_her_history_counts():
    woman = joined(family({"sisters": 1}, mother={"age": 70}), first_degree_relatives=1)
    assert woman.number("first_degree_relatives") == [1]
    assert "add them" in woman.families.alert[0]


def test_a_second_gene_does_not_hide_her_brca_result():
    woman = joined(family(patient={"tests": POSITIVE_BRCA1}), pathogenic_variant="CHEK2")
    assert woman.has("pathogenic_variant", "CHEK2")[0]
    assert woman.carries_brca[0]
    assert "also carries a pathogenic variant in BRCA1" in woman.families.alert[0]
    assert not joined(family(mother={"tests": POSITIVE_BRCA1})).carries_brca[0]


@pytest.mark.parametrize(
    "pedigree",
    [editing.alone(), family({"sisters": 2}), family({"daughters": 1}, daughter={"age": 5})],
)
def test_close_women_of_whom_nothing_is_known_are_not_counted_as_healthy(pedigree):
    assert joined(pedigree).unknown("first_degree_relatives")[0]
    assert joined(pedigree).families.alert[0] == ""
    woman = joined(pedigree, first_degree_relatives=2)
    assert woman.number("first_degree_relatives") == [2]
    assert "BRCAPRO does not see them" in woman.families.alert[0]


def test_a_targeted_test_of_the_other_gene_is_pointed_out():
    def note(*genes):
        tests = tuple(GeneTest(gene, "negative", targeted=True) for gene in genes)
        pedigree = family(mother={"tests": POSITIVE_BRCA1}, patient={"tests": tests})
        return joined(pedigree).families.note[0]

    assert "targeted" not in note("BRCA1")
    assert "targeted" in note("BRCA1", "BRCA2")


@pytest.mark.parametrize(
    ("pedigree", "answers"),
    [
        (family(patient={"tests": POSITIVE_BRCA1}), {}),
        (family(patient={"tests": POSITIVE_BRCA1}), {"pathogenic_variant": "no"}),
        (family(patient={"tests": POSITIVE_BRCA1}), {"pathogenic_variant": "yes"}),
        (family(), {"pathogenic_variant": "BRCA1"}),
        (
            family(patient={"tests": (GeneTest("BRCA1", "negative"),)}),
            {"pathogenic_variant": "BRCA1"},
        ),
        (
            family(
                {"sisters": 1}, patient={"twin": "1"}, sister={"twin": "1", "tests": POSITIVE_BRCA1}
            ),
            {},
        ),
    ],
)
def test_a_known_carrier_gets_brcapro_alone_wherever_it_was_entered(pedigree, answers):
    risks, notes = assessed(pedigree, **answers)
    assert joined(pedigree, **answers).families.p_brca1 == [1]
    assert list(risks) == ["brcapro"]
    assert risks["brcapro"] > 0.08
    assert all("Does not apply to a carrier" in notes[key] for key in set(FOUR) - {"brcapro"})


def test_no_known_variant_is_not_a_negative_test():
    pedigree = family(mother={"tests": POSITIVE_BRCA1})
    assert joined(pedigree, pathogenic_variant="no").families.p_brca1[0] > 0.3
    assert "the BRCA1/2 variant" in assessed(pedigree)[1]["gail"]


@pytest.mark.parametrize(
    ("patient", "answers"),
    [
        ({"tests": (GeneTest("PALB2", "positive"),)}, {}),
        ({"tests": (GeneTest("HOXB13", "positive"),)}, {"pathogenic_variant": "BRCA2"}),
        ({"tests": POSITIVE_BRCA1}, {"pathogenic_variant": "TP53"}),
        ({}, {"pathogenic_variant": "yes"}),
        ({"breast_age": 40}, {"breast_cancer": "no"}),
        ({}, {"breast_cancer": "yes"}),
        ({}, {"dcis": "yes"}),
        ({}, {"chest_radiation": "yes"}),
        ({}, {"biopsy_result": "lcis", "biopsies": 1}),
        ({}, {"age": 19}),
        ({}, {"age": 86}),
    ],
)
def test_who_gets_carrier_probabilities_but_no_risk(patient, answers):
    assert assessed(family(patient=patient), **answers)[0] == {}
    assert joined(family(patient=patient), **answers).families.present == [True]


def test_a_man_gets_carrier_probabilities_only():
    pedigree = family(patient={"sex": "male"})
    assert assessed(pedigree)[0] == {}
    review = review_family(Women.one(HISTORY), pedigree)
    assert review.patient.p_carrier > 0
    assert review.ovarian == (None, None, None)


def test_her_cancer_from_her_history_raises_her_carrier_probability():
    healthy, affected = (joined(family(), breast_cancer=answer) for answer in ("no", "yes"))
    assert affected.families.p_carrier > 5 * healthy.families.p_carrier
    assert "Age at breast cancer missing: patient." in affected.families.note[0]


def test_a_mastectomy_in_either_place_lowers_brcapro_and_stops_the_rest():
    intact = assessed(family())[0]["brcapro"]
    for risks, _ in (
        assessed(family(), mastectomy="yes"),
        assessed(family(patient={"mastectomy_age": 45})),
    ):
        assert risks == {"brcapro": pytest.approx(intact / 10, rel=0.01)}


def test_a_relatives_other_gene_is_stated_beside_every_number():
    palb2 = {"tests": (GeneTest("PALB2", "positive"),)}
    risks, notes = assessed(family(mother=palb2))
    assert list(risks) == FOUR
    for note in notes.values():
        assert "variant in PALB2: mother. No model here accounts for it, so her risk may" in note
    assert joined(family({"sons": 1}, partner_of_patient=palb2)).families.alert == [""]


def test_missing_ages_are_named():
    known = dict.fromkeys(("father", "maternal_grandfather", "paternal_grandfather"), AFFECTED)
    pedigree = family(
        {"sons": 1}, **known, son={"age": 5}, mother={"age": 70, "ovarian_age": "unknown"}
    )
    assert (
        "Age missing, and not guessed: paternal grandmother and maternal grandmother. "
        "Age at ovarian cancer missing: mother."
    ) in assessed(pedigree)[1]["brcapro"]


def test_her_age_is_that_of_her_history():
    older = joined(family(patient={"age": 30}))
    np.testing.assert_array_equal(older.families.genotype, joined(family()).families.genotype)
    assert "Her age differs" in older.families.alert[0]
    assert joined(family(patient={"age": 30}), age=None).age == [30]
    assert joined(family(), age=None).families.reason == ["Needs her age."]
    assert "her age must be" in review_family(Women.one({"age": 500}), family()).problem


def test_an_impossible_family_gives_no_brcapro_and_loses_no_fact():
    wrong = {"age": 40, "breast_age": 50}
    risks, notes = assessed(family(mother=wrong))
    assert list(risks) == ["gail", "bcsc"]
    assert "the age of mother at breast cancer is above" in notes["brcapro"]
    assert "pedigree has an error" in notes["gail"]
    assert joined(family(mother=wrong)).number("first_degree_relatives") == [1]
    assert assessed(family(mother=wrong, patient={"tests": POSITIVE_BRCA1}))[0] == {}


def test_a_cohort_joins_on_id_and_each_woman_is_as_if_alone():
    ids = np.array([f"W{number}" for number in range(30)], dtype=object)
    ages = np.linspace(35, 80, len(ids))
    races = ["white", "black", "chinese"] * 10
    women = Women.of(ids, {"age": ages, "race": races, "first_degree_relatives": np.ones(30)})
    chosen = np.arange(29, 0, -2)
    families = simulate_families([*ids[chosen], "stranger"], np.append(ages[chosen], 50), seed=1)
    before = families.pedigree(0)
    cohort = assess_cohort(with_families(women, families), models=FOUR)
    assert families.pedigree(0) == before
    assert list(cohort.women.families.present) == [False, True] * 15
    assert set(cohort.women.number("first_degree_relatives")[::2]) == {1}
    for row in chosen[:5]:
        alone = assess_cohort(with_families(women.take(np.array([row])), families), models=FOUR)
        for key, risk in alone.five_year.items():
            assert cohort.five_year[key][row] == pytest.approx(risk[0], rel=1e-12)
    with pytest.raises(PedigreeError, match="No family has the id of a patient"):
        with_families(Women.one(HISTORY), families)


def test_a_canrisk_header_fills_unknown_answers_but_gives_no_score():
    header = {"menarche": "11", "birads": "d", "oc_use": "N", "prs_bc": "alpha=0.4,zscore=2"}
    families = replace(Families.of({"patient": family()}), headers=(header,))
    history = with_families(Women.one(HISTORY), families).history(0)
    assert history == HISTORY | {
        "menarche_age": 11,
        "contraceptive_use": "never",
    }


@given(pedigrees(most=7))
def test_any_family_gives_ordered_risks_or_a_reason(pedigree):
    woman = joined(pedigree, age=None if pedigree[pedigree.counselee].age else 45)
    for model in assess_cohort(woman, models=FOUR[2:]).models.values():
        assert isinstance(model.refusal[0], str) or 0 < model.risk_5y[0] < 1
        assert not model.risk_10y[0] <= model.risk_5y[0]


def test_race_changes_the_noncarriers_rates_except_for_pacific_islanders():
    races = ("white", "chinese", "hawaiian", "other", None)
    white, chinese, *all_races = (assessed(family(), race=race)[0]["brcapro"] for race in races)
    assert chinese < all_races[0] < white
    assert len(set(all_races)) == 1


def test_part_of_a_year_and_other_periods():
    woman, model = joined(family()), brcapro.Brcapro()
    start, part, whole = model.risk(woman, np.array([[45], [45.25], [46]]))[:, 0]
    assert (start, part) == (0, pytest.approx(whole / 4))
    assert assessed(family(), age=45.7)[0]["brcapro"] == pytest.approx(
        assessed(family())[0]["brcapro"]
    )
    to_80 = model.risk(woman, np.array([[80.0]]))[0]
    assert brcapro.risk_between(woman, 45, 80) == to_80
    assert brcapro.risk_between(woman, 40, 50) < to_80 < brcapro.risk_between(woman, 20, 80)


def test_the_average_woman_is_one_with_no_relatives_entered():
    woman, model = joined(Pedigree((Person("1", "female"),), "1")), brcapro.Brcapro()
    ends = np.array([[50.0], [80.0]])
    np.testing.assert_allclose(model.average(woman, ends), model.risk(woman, ends), rtol=1e-12)


def test_whom_to_test():
    early = {"age": 50, "breast_age": 32, "ovarian_age": 45}
    people = {"mother": early | {"dead": True}, "maternal_aunt": {"age": 60, "breast_age": 38}}

    def review(**more):
        return review_family(
            Women.one(HISTORY), family({"maternal aunts": 1, "sons": 1}, **people | more)
        )

    assert [relative.label for relative in review().relatives[:2]] == ["mother", "maternal aunt"]
    assert "partner of patient" not in [relative.label for relative in review().relatives]
    assert "variant: maternal aunt, at " in review().advice
    assert "No living, untested adult" in review(mother={}, maternal_aunt={}).advice
    assert "her own test can look for" in review(mother={"tests": POSITIVE_BRCA1}).advice
    cleared = {"tests": (GeneTest("BRCA1", "negative", targeted=True),)}
    assert "a relative's test" in review(mother={"tests": POSITIVE_BRCA1}, patient=cleared).advice
    assert 0 < review().ovarian[0] < review().ovarian[1] < review().ovarian[2]
    assert review(patient={"oophorectomy_age": 44}).ovarian[2] < review().ovarian[2] / 2
    assert (
        review(patient={"ovarian_age": 44}).ovarian_note == "Does not apply after ovarian cancer."
    )


def test_the_span_of_an_unknown_race_is_that_of_assessing_each_race():
    pedigree = family({"sisters": 1}, mother=AFFECTED, sister=AFFECTED)

    def result(**race):
        visit = Visit(history={"age": 45} | race, pedigree=pedigree)
        return assess_visit(visit).assessment.results["brcapro"]

    races = ("white", "black", "hispanic", "asian", "native_american", "other")
    risks, span = [result(race=race).risks["5y"].value for race in races], result().open_span
    assert (span.low, span.high) == pytest.approx((min(risks), max(risks)))
