"""A simulated study of 2,000 women, with the answers of PLINK 1.9, PLINK 2, R 4.2 and glmnet 4.1.

The answers were computed after PLINK's own quality control and with its principal components, so
`development` starts from those. Each earlier stage is tested on its own.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from prs_core.training.development import Development
from prs_core.training.models import Additive
from prs_core.training.people import SETS, People
from prs_core.training.scan import fit_null, scan
from prs_core.training.settings import OUTCOME_LABELS, Settings
from prs_core.training.variants import Variants

DATA = Path(__file__).parent / "data"


class InMemory:
    """A genotype source over an array of [variant, person]."""

    def __init__(self, calls):
        self.calls = calls

    def counts(self, rows):
        return self.calls[rows]


@cache
def answers(name):
    return pd.read_csv(DATA / f"{name}.csv")


def chosen(name):
    return answers("chosen").set_index("name")["value"][name]


@cache
def variants():
    names = ["chrom", "id", "cm", "pos", "counted_allele", "other_allele"]
    return Variants.of(pd.read_csv(DATA / "study.bim", sep="\t", names=names, dtype={"chrom": str}))


@cache
def source():
    packed = np.fromfile(DATA / "study.bed", np.uint8, offset=3).reshape(1500, -1, 1)
    codes = (packed >> np.array([0, 2, 4, 6], np.uint8)) & 3
    return InMemory(np.array([2, -1, 1, 0], np.int8)[codes.reshape(1500, -1)])


def passing(table):
    return np.flatnonzero(answers(table)["fail"].isna())


@cache
def people(name, covariates=("age", "study", "pc1", "pc2")):
    table = answers("people").merge(answers("people_qc"), on="iid")
    table = table[table["fail"].isna() & (table["split"] == name)]
    er = table["er"].map({"positive": 1.0, "negative": 0.0}).to_numpy(float)
    case = table["case"].to_numpy() == 1
    return People(table.index.to_numpy(), case, er, table[list(covariates)], table[[]])


@cache
def development(covariates=("age", "study", "pc1", "pc2")):
    train, validation, _ = (people(name, covariates) for name in SETS)
    rows = passing("snp_qc")
    adjusted = {outcome: train.adjusted(outcome) for outcome in OUTCOME_LABELS}
    found = scan(source(), rows, train.numbers, [fit_null(*each) for each in adjusted.values()])
    scans = dict(zip(adjusted, found, strict=True))
    settings = Settings(thresholds=(1e-4, 1e-3, 0.01, 0.05))
    return Development(source(), variants(), rows, train, validation, adjusted, scans, settings)


def rows_of(ids):
    return pd.Index(variants().table["id"]).get_indexer(ids)


def weights(method, outcome="overall", setting=None):
    table = answers("weights").query("method == @method and phenotype == @outcome")
    table = table if setting is None else table[np.isclose(table["setting"], setting)]
    return Additive.of(rows_of(table["snp"]), table["weight"].to_numpy())


def assert_same_score(found, expected, tolerance):
    assert len(expected.rows) > 0
    assert found.rows.tolist() == expected.rows.tolist()
    np.testing.assert_allclose(found.weights, expected.weights, atol=tolerance, rtol=0)
