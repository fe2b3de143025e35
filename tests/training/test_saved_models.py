"""Files of version 1 must load, with these values, in every later release."""

import json

import numpy as np
import pytest

from prs_core.errors import ScoreError
from prs_core.scores.loading import load_score
from prs_core.scores.scoring import score_genotypes
from prs_core.sources import Upload
from tests.training.reference import DATA, source


def network(first, second):
    units = np.array([2 * (first - 1), 2 * (first - 1) + second - 1])
    return np.array([3, 1]) @ np.maximum(units, 0.2 * units)


def trees(first, second):
    return 0.125 + np.where(first < 1, -0.5, np.where(second < 2, 0.25, 2))


@pytest.mark.parametrize("formula", [network, trees])
def test_version_1(formula):
    first, second = source().calls[[0, 2]]
    assert min(first.min(), second.min()) == -1
    expected = formula(np.where(first < 0, 0.5, first), np.where(second < 0, 1, 2 - second))
    path = DATA / f"{formula.__name__}-version-1.json"
    scored = score_genotypes(DATA / "study.bed", path, ancestry="EAS")
    np.testing.assert_allclose(scored.table()["raw_score"], expected, atol=1e-12)
    complete = (first >= 0) & (second >= 0)
    np.testing.assert_allclose(scored.polygenic().z[complete], (expected[complete] - 0.5) / 2)
    assert scored.score.research
    assert scored.score.card.notes == ("First line.", "Second line.")


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("network", '"version":1', '"version":2', "comes from a newer release"),
        ("network", "breast-risk-score", "visit", "not a score saved by the score lab"),
        ("network", "1.0]}}", "1.0", "damaged or cut short"),
        ("network", "[3.0,1.0]", "[3.0]", "output does not fit"),
        ("network", "[3.0,1.0]", "[3.0,NaN]", "a value that cannot be"),
        ("network", "[3.0,1.0]", "[3.0,1e308]", "output.1: it holds a value that cannot be"),
        ("network", "[3.0,1.0]", "[3.0,true]", "output.1: it holds a value that cannot be"),
        ("network", "[0.5,1.0]", "[1e-320,1.0]", "positive SD"),
        ("network", '"version":1,', "", "at version: this part is missing"),
        ("network", '"leak"', '"slope":1,"leak"', "does not belong"),
        ("network", '"reference_mean":"0.5",', "", "damaged: its header lacks reference_mean"),
        ("trees", '"variant":[0,', '"variant":[-1,', "do not lead to its leaves"),
        ("network", "[1.0,1.0]", "[1.0]", "layer does not fit"),
        ("network", "[0.5,1.0]", "[0.0,1.0]", "positive SD"),
        ("network", '"frequency":0.25', '"frequency":25', "variants.0.frequency"),
        ("trees", '"left":[1,-1,3', '"left":[1,-1,0', "do not lead to its leaves"),
        ("trees", '"variant":[0,', '"variant":[2,', "not listed"),
        ("trees", '"variant_count":2', '"variant_count":3', "as many variants"),
        ("trees", '"value":[0.125]', '"value":[]', "differ in length"),
    ],
)
def test_a_damaged_file_is_refused(kind, old, new, message):
    text = (DATA / f"{kind}-version-1.json").read_text(encoding="utf-8")
    assert old in text
    with pytest.raises(ScoreError, match=message):
        load_score(Upload("score.json", text.replace(old, new).encode()))


def test_a_file_reformatted_by_an_editor_loads():
    content = json.loads((DATA / "trees-version-1.json").read_bytes())
    text = json.dumps(content, indent=2).replace("\n", "\r\n")
    assert load_score(Upload("score.json", text.encode())).label == "Example trees"
