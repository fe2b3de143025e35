"""PennCath (plmmr's subset) holds no usable signal, so it shows any leak; snpStats' set has one."""

import numpy as np
import pandas as pd

from prs_core.training.methods.registry import METHODS
from prs_core.training.run import train
from prs_core.training.settings import Settings


def test_every_method_is_at_chance_on_penncath(outside):
    folder = outside / "public/validation/penncath"
    table = pd.read_csv(folder / "penncath_clinical.csv")
    table = table.rename(columns={"FamID": "id", "CAD": "case"})
    training = train(folder / "penncath_lite.bed.gz", table, Settings(methods=tuple(METHODS)))
    areas = training.metrics.query("metric == 'auc'")
    assert list(areas["model"]) == list(METHODS)
    assert ((areas["low"] <= 0.5) & (areas["high"] >= 0.5)).all()
    assert training.tables["cross_validation"]["auc"].between(0.44, 0.56).all()


def test_the_lasso_finds_the_signal_in_snpstats(outside):
    folder = outside / "public/validation/snpstats"
    table = pd.read_csv(folder / "subjects.csv").rename(columns={"cc": "case"})
    # 200 test people give an AUC a standard error of 0.04, so three splits are averaged.
    runs = [train(folder / "chr10.bed.gz", table, Settings(seed=seed)) for seed in range(3)]
    assert np.mean([run.scores[0].auc.value for run in runs]) > 0.55
    assert "Relatives were not looked for" in " ".join(runs[0].notes)
