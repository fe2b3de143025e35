"""A cohort with genotypes and pedigrees, and its rows opened as patients."""

import numpy as np
import pytest

from prs_core.assessment.cohort import assess_cohort
from prs_core.assessment.family import with_families
from prs_core.models.women import Women
from prs_core.pedigree.columns import Families
from prs_core.reports.cohort_visit import visit_of
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.cohort import simulate_cohort
from prs_core.sources import Upload
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet


@pytest.fixture(scope="module")
def example():
    return simulate_cohort(40, seed=6)


@pytest.mark.parametrize("genotyped", [True, False])
def test_a_row_opened_as_a_patient_has_the_same_risks(example, genotyped):
    table = example.table.assign(prs_z=1.5, prs_ancestry="EUR")
    scored = score_genotypes(example.genotype_files()) if genotyped else None
    families = example.families()
    cohort = build_cohort(cohort_sheet(table), Layout(), scored=scored, families=families)
    for row in range(0, 40, 8):
        visit = visit_of(cohort, row, scored, families, 0.03)
        woman = Women.one(visit.history).with_polygenic(visit.genetics.polygenic())
        alone = assess_cohort(with_families(woman, Families.of({"patient": visit.pedigree})))
        risks = {model: risk[row] for model, risk in cohort.risks.items()}
        hers = {model: each.risk_5y[0] for model, each in alone.models.items()}
        assert hers == pytest.approx(risks, nan_ok=True)
        assert (visit.label, visit.synthetic) == (table["id"][row], True)


def test_a_score_without_a_reference_is_validated_raw(example):
    files = example.genotype_files()
    variants = [
        line.split()
        for line in next(f for f in files if f.name.endswith(".bim")).data.decode().splitlines()
    ]
    rows = [f"{v[0]}\t{v[3]}\t{v[4]}\t{v[5]}\t0.1" for v in variants[:30]]
    heading = (
        "#genome_build=GRCh37\nchr_name\tchr_position\teffect_allele\tother_allele\teffect_weight"
    )
    scored = score_genotypes(files, Upload("mine.txt", "\n".join([heading, *rows]).encode()))
    cohort = build_cohort(cohort_sheet(example.table.iloc[::-1]), Layout(), scored=scored)
    assert list(cohort.scores) == ["prs_raw"]
    assert np.array_equal(cohort.scores["prs_raw"], scored.table()["raw_score"][::-1])
    assert "prs" not in cohort.risks
