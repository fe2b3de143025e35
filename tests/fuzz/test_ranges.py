"""The stated ranges of values, each at its ends and just outside them."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import prs_core
from prs_core.errors import InputError
from prs_core.fields import Number, patient
from prs_core.pedigree.formats import read_families
from prs_core.scores.laboratory import laboratory_genetics
from prs_core.scores.loading import load_score
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import vcf_bytes
from prs_core.sources import Upload
from prs_core.tables.patients import read_patients
from prs_core.training import ancestry, preparation
from prs_core.training.people import People
from prs_core.validation.study import Settings
from tests.fuzz.targets import CALLS, TESTS, dosages

STEP = 1e-6


def risk(z=0, age=50, end_age=85, or_per_sd=1.6):
    return prs_core.absolute_risk(z, age, end_age, or_per_sd=or_per_sd, population="uk")


def relative(age=125, breast_age=""):
    rows = f"id,father,mother,sex,counselee,age,breast_age\n1,,,F,yes,{age},{breast_age}\n"
    return read_families(Upload("a.csv", rows.encode()))


def scoring_file(weight=1, frequency=0.5, odds_ratio=1.5):
    text = (
        "#reference_mean=0\n#reference_sd=1\n#reference_ancestry=EUR\n"
        f"#odds_ratio_per_sd={odds_ratio}\nrsID\teffect_allele\teffect_weight\t"
        f"allelefrequency_effect\nrs1\tA\t{weight}\t{frequency}\n"
    )
    return load_score(Upload("score", text.encode()))


def training(thresholds=0.05, **others):
    return prs_core.TrainingSettings(thresholds=(thresholds,), **others)


laboratory = partial(laboratory_genetics, "EUR", is_hers=True)

# What takes the value, its name, the lowest and highest that are taken, and the step past them.
RANGES = [
    (risk, "z", -6, 6, STEP),
    (risk, "age", 0, 85, STEP),
    (risk, "end_age", 50, 85, STEP),
    (risk, "or_per_sd", 1 / 3, 3, STEP),
    (laboratory, "z", -6, 6, STEP),
    (laboratory, "percentile", 0.125, 99.875, 0.125),
    (relative, "age", 0, 125, 1),
    (scoring_file, "weight", -1_000_000, 1_000_000, 1),
    (scoring_file, "frequency", 0, 1, STEP),
    (scoring_file, "odds_ratio", 0.125, 10, 0.125),
    (Settings, "threshold", 2**-20, 1 - 2**-20, 2**-20),
    (Settings, "prevalence", 2**-20, 1 - 2**-20, 2**-20),
    (Settings, "replicates", 0, 20_000, 1),
    (training, "components", 0, 20, 1),
    (training, "seed", 0, 2**31 - 1, 1),
    (training, "call_rate", 0.5, 1, STEP),
    (training, "minor_frequency", 0, 0.5, STEP),
    (training, "panel_size", 1, 2_000, 1),
    (training, "thresholds", STEP, 0.5, STEP),
]


@pytest.mark.parametrize(("take", "name", "low", "high", "step"), RANGES)
def test_a_setting_or_value(take, name, low, high, step):
    for end, outside in ((low, low - step), (high, high + step)):
        assert take(**{name: end}) is not None
        with pytest.raises(InputError):
            take(**{name: outside})


def test_a_relatives_age_at_diagnosis():
    assert relative(age="", breast_age=125)
    with pytest.raises(InputError, match="must be 1 to 125"):
        relative(age="", breast_age=126)


@pytest.mark.parametrize(
    "field", [f for f in patient.TABLE if isinstance(f, Number)], ids=lambda field: field.name
)
def test_a_number_in_the_patients_table(field):
    step = 1 if field.whole else STEP
    values = [field.low, field.high, field.low - step, field.high + step]
    cells = pd.DataFrame({"id": list("abcd"), "age": 50, field.name: list(map(str, values))})
    (problem,) = read_patients(cells).problems
    assert (problem.field, problem.rows.tolist()) == (field.name, [False, False, True, True])


# As docs/models.md states them. BCSC-style and BRCAPRO count whole years.
AGES = {
    "gail": (35, 85),
    "bcsc": (35, 75 - STEP),
    "brcapro": (20, 86 - STEP),
    "brcapro_bcrat": (35, 85),
    "icare_lit": (18, 80),
    "prs": (18, 80),
}


@pytest.mark.parametrize("key", [*AGES, "gail_prs", "bcsc_prs", "icare_lit_prs"])
def test_a_models_ages(key):
    low, high = AGES[key.removesuffix("_prs")]
    ids, ages = list("abcd"), [low, high, low - STEP, high + STEP]
    women = pd.DataFrame({"id": ids, "age": ages, "race": "white", "density": "b"})
    family = pd.DataFrame({"family": ids, "id": "1", "sex": "F", "counselee": "yes", "age": ages})
    assessed = prs_core.assess(
        women.assign(prs_z=0, prs_ancestry="EUR"),
        pedigrees=family.assign(father="", mother="", breast_age=""),
        models=key,
    )
    assert assessed[f"{key}_5y"].notna().tolist() == [True, True, False, False]
    assert assessed[f"{key}_note"][2:].str.contains("For ages").all()


@pytest.mark.parametrize(("place", "name"), [(0, "training"), (1, "validation"), (2, "test")])
@pytest.mark.parametrize("side", [True, False], ids=["cases", "controls"])
def test_the_fewest_people_in_a_set(place, name, side):
    def people(fewest, short=0):
        case = np.repeat([side, not side], [fewest - short, fewest])
        none = pd.DataFrame(index=range(len(case)))
        return People(np.arange(len(case)), case, case * np.nan, none, none)

    sets = [people(25), people(10), people(10)]
    preparation._require_enough(sets, "")
    sets[place] = people(len(sets[place].case) // 2, short=1)
    with pytest.raises(InputError, match=f"The {name} set has"):
        preparation._require_enough(sets, "")


@pytest.mark.parametrize(("controls", "reference"), [(30, "EAS"), (29, None)])
def test_the_fewest_controls_for_a_reference(controls, reference):
    validation = SimpleNamespace(numbers=np.arange(99), case=np.arange(99) >= controls)
    study = SimpleNamespace(validation=validation, settings=training(ancestry="EAS"))
    assert ancestry.reference_ancestry([TESTS / "training/data/study.bed"], study)[0] == reference


@pytest.mark.parametrize(
    ("z", "odds_ratio", "refusal"),
    [
        (5.999, 2.999, ""),
        (6.001, 1.5, "over 6 SDs"),
        (-6.001, 1.5, "over 6 SDs"),
        (0, 3.001, "up to 3"),
    ],
)
def test_the_largest_score_and_odds_ratio_that_give_a_risk(z, odds_ratio, refusal):
    text = (
        f"#reference_mean={CALLS.counts[0, 0] - z}\n#reference_sd=1\n#reference_ancestry=EUR\n"
        f"#odds_ratio_per_sd={odds_ratio}\nrsID\teffect_allele\teffect_weight\n"
        f"{CALLS.names[0]}\t{CALLS.alt[0]}\t1\n"
    )
    (_, her), *_ = prs_core.assess(
        pd.DataFrame({"id": CALLS.samples, "age": 50}),
        genotypes=Upload("a.vcf", vcf_bytes(CALLS)),
        score=Upload("score", text.encode()),
        ancestry="EUR",
        models="prs",
    ).iterrows()
    assert np.isnan(her["prs_5y"]) == bool(refusal)
    assert refusal in her["prs_note"]


def scored(calls, *more, **options):
    return score_genotypes(Upload("a.vcf", vcf_bytes(calls)), *more, **options).table()


def test_the_fewest_variants_that_tell_the_build():
    nameless = replace(CALLS, names=np.full(len(CALLS.pos), ".", dtype=object))
    found = scored(nameless.variants(slice(5)), ancestry="EUR", whole_genome=False)
    assert found["variants_called"].tolist() == [5] * 3
    with pytest.raises(InputError, match="fewer than 5 of the score's variants"):
        scored(nameless.variants(slice(4)), ancestry="EUR", whole_genome=False)


@pytest.mark.parametrize(("count", "estimated"), [(100, True), (99, False)])
def test_the_fewest_markers_that_tell_her_ancestry(count, estimated):
    found = scored(CALLS.variants(slice(count)), whole_genome=False)
    assert found["variants_called"].tolist() == [count] * 3
    assert found["percentile"].notna().tolist() == [estimated] * 3


@pytest.mark.parametrize(("weight", "placed"), [(1.001, True), (0.999, False)])
def test_the_least_coverage_for_a_percentile(weight, placed):
    """The file has one of four variants that are alike but for its weight."""
    rows = [f"{CALLS.names[0]}\t{CALLS.alt[0]}\t{CALLS.ref[0]}\t{weight}\t0.5\n"]
    rows += [f"rs{n}\tA\tC\t1\t0.5\n" for n in (1, 2, 3)]
    header = (
        "#reference_mean=4\n#reference_sd=1.414213562\n#reference_ancestry=EUR\n"
        "rsID\teffect_allele\tother_allele\teffect_weight\tallelefrequency_effect\n"
    )
    found = scored(CALLS, Upload("score", "".join([header, *rows]).encode()), ancestry="EUR")
    assert found["coverage"].tolist() == pytest.approx([0.25] * 3, abs=0.001)
    assert found["percentile"].notna().all() == placed


@pytest.mark.parametrize(("quality", "depth", "called"), [(20, 10, 1), (19, 10, 0), (20, 9, 0)])
def test_the_least_quality_and_depth_of_a_reference_block(quality, depth, called):
    start = CALLS.pos[0] - 5
    block = f"{CALLS.chrom[0]}\t{start}\t.\tA\t<NON_REF>\t.\t.\tEND={start + 10}\tGT:GQ:DP"
    lines = vcf_bytes(CALLS).decode().splitlines()
    lines[-313] = block + f"\t0/0:{quality}:{depth}" * 3
    file = Upload("a.vcf", "\n".join([*lines, ""]).encode())
    counts = dosages(score_genotypes(file, ancestry="EUR"))
    assert np.isfinite(counts[:, 0]).tolist() == [bool(called)] * 3
