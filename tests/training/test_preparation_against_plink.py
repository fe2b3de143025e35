"""Quality control, kinship, components and the scan against PLINK 1.9, PLINK 2 and R's glm."""

import numpy as np
import pytest

from prs_core.progress import silent
from prs_core.training.chunks import fill_missing, read_dosages
from prs_core.training.components import principal_components, thin
from prs_core.training.hardy_weinberg import hardy_weinberg_p
from prs_core.training.kinship import find_relatives
from prs_core.training.linkage import linked_pairs, reach_within
from prs_core.training.quality import Flow, control_quality
from prs_core.training.settings import OUTCOME_LABELS, Settings
from tests.training import reference
from tests.training.reference import answers, passing


def test_quality_control_drops_what_plink_drops_at_each_step():
    flow = Flow(np.arange(1500), np.arange(2000))
    everyone = answers("people")["case"].to_numpy(float)
    control_quality(reference.source(), reference.variants(), flow, everyone, Settings(), silent)
    assert flow.rows.tolist() == passing("snp_qc").tolist()
    assert flow.people.tolist() == passing("people_qc").tolist()
    left = [(variants, people) for _, variants, people in flow.steps]
    assert left == [(1486, 2000), (1486, 1988), (1473, 1988), (1452, 1988), (1452, 1950)]
    assert "may be unrelated" in flow.notes[0]  # 50 of the 65 pairs are


@pytest.mark.parametrize("group", ["controls", "cases"])
def test_exact_hardy_weinberg(group):
    table = answers("snp_qc").dropna(subset=f"{group}_hwe_p")
    counts = table[[f"{group}_hom_a2", f"{group}_het", f"{group}_hom_a1"]].to_numpy(int)
    np.testing.assert_allclose(hardy_weinberg_p(counts), table[f"{group}_hwe_p"], rtol=1e-5)


def test_kinship_of_every_close_pair():
    people = answers("people_qc")
    called = np.flatnonzero(people["fail"].isna() | (people["fail"] == "kinship"))
    found = find_relatives(
        read_dosages(reference.source(), passing("snp_qc"), called), above=0.05999999
    )
    ids = people["iid"].to_numpy()[called]
    ours = dict(
        zip(zip(ids[found.first], ids[found.second], strict=True), found.kinship, strict=True)
    )
    theirs = {
        tuple(sorted([a, b])): k
        for a, b, k in answers("kinship")[["iid1", "iid2", "kinship"]].to_numpy()
    }
    assert ours == pytest.approx(theirs, abs=1e-6)


def test_principal_components():
    rows = np.flatnonzero(answers("snp_qc")["used_for_pcs"] == 1)
    dosages = read_dosages(reference.source(), rows, passing("people_qc"))
    components, eigenvalues = principal_components(dosages, 4)
    np.testing.assert_allclose(eigenvalues, answers("eigenvalues")["eigenvalue"], rtol=1e-5)
    theirs = answers("people_qc").filter(like="pc").dropna().to_numpy().T
    signs = np.sign((components * theirs).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(components * signs, theirs, atol=1e-6)


def test_linked_pairs_and_thinning():
    rows, expected = passing("snp_qc"), answers("ld_pairs")
    dosages = read_dosages(reference.source(), rows, passing("people_qc"))
    reach = reach_within(reference.variants().coordinate[rows])
    pairs = rows[linked_pairs(lambda run: fill_missing(dosages[run].copy()), reach, 0.3)]
    theirs = np.array([reference.rows_of(expected[side]) for side in ("snp1", "snp2")])
    assert set(zip(*pairs, strict=True)) == set(zip(*theirs[:, expected["r2"] > 0.3], strict=True))
    kept = rows[thin(dosages, reference.variants().chromosome[rows])]
    assert not np.isin(theirs[:, expected["r2"] > 0.205], kept).all(axis=0).any()
    assert len(kept) >= answers("snp_qc")["used_for_pcs"].sum() - 5


@pytest.mark.parametrize("outcome", OUTCOME_LABELS)
def test_scan_against_r(outcome):
    found, expected = reference.development().scans[outcome], answers("scan_r")
    np.testing.assert_allclose(found.beta, expected[f"{outcome}_beta"], atol=1e-6, rtol=0)
    np.testing.assert_allclose(found.se, expected[f"{outcome}_se"], atol=1e-6, rtol=0)


def test_scan_against_plink_where_no_call_is_missing():
    found, expected = reference.development().scans["overall"], answers("scan_plink")
    complete = (expected["n"] == 1178).to_numpy()
    assert complete.sum() > 100
    np.testing.assert_allclose(found.beta[complete], expected["beta"][complete], atol=1e-5)
    np.testing.assert_allclose(found.p[complete], expected["p"][complete], rtol=0.04)
