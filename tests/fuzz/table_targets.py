"""For each reader of users' tables: a good file, how to spoil it, and what is then done with it."""

import io
import zipfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import prs_core
from prs_core.genotypes.study import open_study
from prs_core.reports.validation import validation_report
from prs_core.simulation.cohort import simulate_cohort
from prs_core.sources import Upload
from prs_core.tables import csv_bytes
from prs_core.training import genes
from prs_core.training.outside import match_outside
from prs_core.training.phenotypes import match_phenotypes, read_phenotype_table
from prs_core.training.scan import fit_null
from prs_core.validation.analysis import Analysis, Plan
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet
from prs_core.validation.study import Settings
from tests.fuzz.mutations import BINARY, LOCAL, TEXT, XML, spoil
from tests.genotypes.layouts import zipped
from tests.tables.exports import as_ods, as_workbook, rows_of

TESTS = Path(__file__).parents[1]
PATIENTS = (TESTS.parent / "assets/examples/patients.csv").read_text("utf-8-sig")
BCRA = b"ID,T1,T2,N_Biop,HypPlas,AgeMen,Age1st,N_Rels,Race\n" + b"".join(
    b"%d,4%d.5,90,1,0,13,98,99,%d\n" % (n, n, n) for n in range(1, 9)
)
GTF = b"#!build 37\n" + b'chr1\thavana\tgene\t11\t900\t.\t+\t.\tgene_id "E1"; gene_name "A";\n' * 3
BED = b"chrom,start,end,name\n1,10,900,A\n1,500,7000,B\nX,5,60,C\n"
EDGES = b"from,to\nA,B\nB,C\nA,A\n"


def risks_of(file):
    assessed = prs_core.assess(file)
    assert csv_bytes(assessed)
    risks = assessed.filter(regex=r"_(5y|10y|to_80)$").select_dtypes(float)
    assert not ((risks < 0) | (risks > 1)).any(axis=None)
    assert (assessed["gail_5y"].notna() | (assessed["gail_note"] != "")).all()
    return risks.set_axis(assessed.iloc[:, 0])


@cache
def _true_risks(data):
    return risks_of(Upload("a.csv", data))


def patients(good, random):
    """A change to two rows stays in those."""
    head, _, body = good.partition(b"\n")
    if random.random() < 0.5:
        risks_of(Upload("a.csv", spoil(good, random, TEXT)))
        return
    found = risks_of(Upload("a.csv", head + b"\n" + random.choice(LOCAL)(body, random)))
    truth = _true_risks(good)
    same = np.isclose(found.reindex(truth.index), truth, equal_nan=True).all(axis=1)
    assert (~same).sum() <= 2, f"{(~same).sum()} women's risks changed"


@cache
def _workbook(kind):
    if kind == "xls":
        return (TESTS / "fuzz/data/patients.xls").read_bytes()
    return {"xlsx": as_workbook, "ods": as_ods}[kind](rows_of(PATIENTS)[:5]).data


def workbook(kind, random):
    data = _workbook(kind)
    if kind == "xls" or random.random() < 0.2:
        data = spoil(data, random, BINARY)
    else:
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = {name: archive.read(name) for name in archive.namelist()}
        name = random.choice([*parts, *["xl/worksheets/sheet2.xml", "content.xml"] * 8])
        if name in parts:
            parts[name] = spoil(parts[name], random, XML)
        data = zipped(parts)
    risks_of(Upload(f"a.{kind}", data))


@cache
def _cohort(design):
    table = simulate_cohort(60, seed=1).table.drop(columns="true_risk")
    case, z = np.arange(60) % 3 == 0, np.random.default_rng(1).normal(size=60).round(2)
    table = table.assign(risk=(0.02 * np.exp(z / 2)).round(4), z=z, subtype="")
    table.loc[case, "subtype"] = np.resize(["ER+", "ER-"], case.sum())
    outcome = np.where(case, "cancer", np.resize(["none"] * 9 + ["death"], 60))
    table = table.assign(outcome=outcome, follow_up_years=np.where(case, 3 + z, 7 + z))
    first = ["id", "age", "site", "bmi", "risk", "z", "subtype", "outcome", "follow_up_years"]
    table = table[list(dict.fromkeys([*first, *table]))]
    return csv_bytes(table if design == "cohort" else table[first[:-2]].assign(case=1 * case))


def cohort(design, random):
    sheet = cohort_sheet(Upload("a.csv", spoil(_cohort(design), random, TEXT)))
    layout = Layout(design == "cohort" and random.random() < 0.3, ("risk",), ("z",))
    plan = Plan(Settings(replicates=5), None, [random.choice(["site", "bmi"])], ["age"])
    analysis = Analysis(build_cohort(sheet, layout), plan)
    assert all(map(csv_bytes, (analysis.tables() | analysis.row_tables()).values()))
    if random.random() < 0.1:
        assert validation_report(analysis)


@cache
def _study():
    return open_study([TESTS / "training/data/study.bed"])


def phenotypes(random):
    good = b"".join((TESTS / "training/data/people.csv").read_bytes().splitlines(True)[:200])
    table = read_phenotype_table(Upload("a.csv", spoil(good, random, TEXT)))
    settings = prs_core.TrainingSettings(adjust=("age", "study"))
    matched = match_phenotypes(table, _study().samples, settings)
    fit_null(*matched.people.take(matched.known).adjusted("overall"))


def outside_weights(random):
    data = spoil((TESTS / "training/data/outside_score.csv").read_bytes(), random, TEXT)
    outside = match_outside(_study(), prs_core.TrainingSettings(join=Upload("a.csv", data)))
    assert all(np.isfinite(score.weights).all() for score in outside.scores.values())


def gene_map(random):
    files = [random.choice([GTF, BED]), EDGES]
    which = random.randrange(2)
    files[which] = spoil(files[which], random, TEXT)
    table = genes.read_genes(Upload("genes", files[0]))
    edges = genes.read_edges(Upload("edges", files[1]), set(table["gene"]))
    variants = pd.DataFrame({"variant": ["rs1", "rs2"], "chrom": ["1", "2"], "pos": [600, 600]})
    assert len(genes.with_groups(genes.map_variants(variants, table), edges)) >= 2


TARGETS = {
    "patients": partial(patients, PATIENTS.encode()),
    "bcra": partial(patients, BCRA),
    **{kind: partial(workbook, kind) for kind in ("xlsx", "ods", "xls")},
    **{design: partial(cohort, design) for design in ("cohort", "case-control")},
    "phenotypes": phenotypes,
    "outside-weights": outside_weights,
    "genes": gene_map,
}
