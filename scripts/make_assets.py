"""Write the synthetic examples and the blank template: `python -m scripts.make_assets`."""

import datetime
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from prs_core import data
from prs_core.fields import patient
from prs_core.fields.kinds import NEVER
from prs_core.pedigree.family import GeneTest, Pedigree, Person
from prs_core.scores.individual import person_genetics
from prs_core.simulation.genotype_files import array_bytes, vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.simulation.women import as_typed_in, simulate_women
from prs_core.sources import Upload
from prs_core.tables import csv_bytes
from prs_core.visit import Visit
from prs_core.visit.file import visit_bytes

ASSETS = Path(__file__).parents[1] / "assets"

USUAL = dict.fromkeys(patient.ELIGIBILITY, "no") | {
    "race": "white",
    "menarche_age": 13.0,
    "first_birth_age": 27.0,
    "births": 2.0,
    "menopause_age": NEVER,
    "biopsies": 0.0,
    "density": "b",
    "first_degree_relatives": 0.0,
    "height_cm": 164.0,
    "bmi": 24.0,
    "alcohol_g_per_day": 0.0,
    "contraceptive_use": "former",
    "hormone_therapy": "never",
}


def family(age, **changes):
    """Three generations around a woman of that age; `changes` are by the relative's id."""
    parents, grandparents = age + 27, min(age + 50, 84)
    people = [
        Person("patient", "female", "father", "mother"),
        Person("sister", "female", "father", "mother", age=age + 3),
        Person("brother", "male", "father", "mother", age=age - 2),
        Person("father", "male", "his_father", "his_mother", age=parents + 2),
        Person("mother", "female", "her_father", "her_mother", age=parents),
        Person("his_sister", "female", "his_father", "his_mother", age=parents - 1),
        Person("her_sister", "female", "her_father", "her_mother", age=parents - 3),
        Person("his_father", "male", age=grandparents - 6, dead=True),
        Person("his_mother", "female", age=grandparents, dead=True),
        Person("her_father", "male", age=grandparents - 3, dead=True),
        Person("her_mother", "female", age=grandparents + 2, dead=True),
    ]
    people = [p if p.parents else replace(p, ancestry="non_ashkenazi") for p in people]
    return Pedigree(tuple(replace(p, **changes.get(p.id, {})) for p in people), "patient")


def genotypes(letter, ancestry, z):
    calls = simulate_genotypes([f"EXAMPLE-{letter}"], ancestry, seed=ord(letter), z=z)
    return Upload(f"example-{letter.lower()}.vcf", vcf_bytes(calls))


def consumer_array(letter, seed):
    """The score's sites that 23andMe v5 types, its proxies for the rest, and the ancestry panel."""
    table = data.table("ancestry/array_proxies").query("array == '23andme_v5'")
    untyped = [int(name.split("_")[1]) for name in table["variant_id"].unique()]
    calls = simulate_genotypes([f"EXAMPLE-{letter}"], "EUR", seed=seed)
    calls = calls.variants(~np.isin(calls.pos, untyped))
    proxies = table[~table["pos_grch37"].isin(calls.pos)].drop_duplicates("pos_grch37").fillna("")
    counts = np.random.default_rng(seed).binomial(2, proxies[["alt_frequency"]]).astype(np.int8)
    columns = {
        "chrom": "chrom",
        "pos": "pos_grch37",
        "names": "rsid",
        "ref": "ref_allele",
        "alt": "alt_allele",
    }
    both = {ours: np.r_[getattr(calls, ours), proxies[theirs]] for ours, theirs in columns.items()}
    calls = replace(calls, **both, counts=np.r_[calls.counts, counts])
    in_order = calls.variants(np.lexsort((calls.pos, calls.chrom)))
    return Upload(f"example-{letter.lower()}-array.txt", array_bytes(in_order))


def examples():
    """Each example's name, answers, pedigree and genotype file."""
    yield (
        "models-disagree",
        {
            "age": 52.0,
            "density": "d",
            "menopause_age": 51.0,
            "bmi": 27.0,
            "alcohol_g_per_day": 20.0,
        },
        family(52),
        genotypes("A", "EUR", 1.4),
    )
    yield (
        "african-ancestry",
        {"age": 47.0, "race": "black", "density": "c", "first_birth_age": 23.0, "bmi": 28.0},
        None,
        genotypes("B", {"AFR": 0.85, "EUR": 0.15}, 0.55),
    )
    yield (
        "paternal-history",
        {"age": 38.0, "density": "c", "first_birth_age": 32.0, "births": 1.0},
        family(
            38,
            his_sister={"breast_age": 39, "ovarian_age": 54},
            his_mother={"ovarian_age": 48, "age": 51},
        ),
        genotypes("C", "EUR", -0.2),
    )
    yield (
        "consumer-array",
        {"age": 56.0, "menopause_age": 50.0, "density": "c", "first_birth_age": 31.0},
        None,
        consumer_array("D", seed=4),
    )
    yield (
        "below-threshold",
        {"age": 44.0, "race": "chinese", "height_cm": 158.0, "bmi": 22.0},
        family(44),
        genotypes("E", "EAS", -0.8),
    )
    yield (
        "brca2-carrier",
        {"age": 41.0, "pathogenic_variant": "BRCA2", "first_degree_relatives": 1.0},
        family(41, mother={"breast_age": 46, "tests": (GeneTest("BRCA2", "positive"),)}),
        genotypes("F", "EUR", -1.0),
    )


def main():
    folder = ASSETS / "examples"
    for letter, (name, answers, pedigree, upload) in zip("ABCDEF", examples(), strict=True):
        visit = Visit(
            label=f"Example {letter}",
            assessed_on=datetime.date(2027, 1, 2),
            synthetic=True,
            history=USUAL | answers,
            pedigree=pedigree,
            genetics=person_genetics(upload),
        )
        (folder / f"{name}.json").write_bytes(visit_bytes(visit))
        if letter in "AD":
            (folder / upload.name).write_bytes(upload.data)

    women = as_typed_in(simulate_women(20, seed=1))
    ancestry = women["race"].astype(str).map({"black": "AFR", "asian": "EAS", "hispanic": "AMR"})
    calls = simulate_genotypes(list(women["id"]), list(ancestry.fillna("EUR")), seed=1, panel=False)
    (folder / "patients.csv").write_bytes(csv_bytes(women))
    (folder / "genotypes.vcf").write_bytes(vcf_bytes(calls))
    template = pd.DataFrame(columns=[field.name for field in patient.TABLE])
    (ASSETS / "templates" / "patients.csv").write_bytes(csv_bytes(template))


if __name__ == "__main__":
    main()
