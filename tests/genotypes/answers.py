"""Checking a file against tables of expected sums and dosages."""

import numpy as np
import pandas as pd

from prs_core.genotypes.counts import as_dosages
from prs_core.genotypes.matching import Fate
from prs_core.scores.scoring import score_genotypes


def read_answers(path):
    return pd.read_csv(path, dtype={"sample": str}, keep_default_na=False, na_values=[""])


def dosages_of(scored):
    """People by sites, NaN where missing."""
    (group,) = scored.groups
    sites, people = np.arange(len(group.score.sites)), range(len(group.samples))
    return as_dosages(group.match.dosages(sites, people)).T


def check_file(path, expected, dosages, tolerance):
    """`expected` and `dosages` have a row per person."""
    whole_genome = True if expected.option.notna().any() else None
    scored = score_genotypes(path, ancestry="EUR", whole_genome=whole_genome)
    table = scored.table()
    if not scored.groups[0].aligned.dataset.files[0].named_after_file:
        assert table.sample_id.tolist() == expected["sample"].tolist()
    assert table.build.tolist() == expected.build.tolist()
    assert table.variants_missing.tolist() == expected.n_missing.tolist()
    assumed = scored.groups[0].match.fates == Fate.ASSUMED_REFERENCE
    assert assumed.sum() == expected.n_assumed_ref.iloc[0]
    raw = expected.raw_score_sequencing_mask.fillna(expected.raw_score)
    if "raw_score_with_proxies" in expected:
        raw = expected.raw_score_with_proxies.fillna(raw)
    np.testing.assert_allclose(table.observed_sum, expected.sum_observed, rtol=0, atol=tolerance)
    np.testing.assert_allclose(table.raw_score, raw, rtol=0, atol=tolerance)
    own = dosages[(dosages.file == path.name) & (dosages.option.notna() == bool(whole_genome))]
    np.testing.assert_allclose(
        dosages_of(scored), own.iloc[:, 3:], rtol=0, atol=max(tolerance * 2, 1e-6)
    )
    return scored
