"""Binary files whose variants have a third allele, are phased, or are haploid in someone."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from bgen import BgenWriter

from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotypes import simulate_genotypes
from tests.genotypes.layouts import WRITERS, bed, text, uploads, variants, written

CALLS = simulate_genotypes([f"P{n}" for n in range(6)], seed=4, panel=False)
THIRD = "ACGTACGTAC"


def with_a_third_allele():
    """Each variant with its alleles and each person's pair of them.

    Two in three get another allele, before or after the usual one. Nobody has it but the last
    person, who is therefore not compared.
    """
    for number, (chrom, pos, name, ref, alt, counts) in enumerate(variants(CALLS)):
        alleles = [[ref, alt], [ref, alt, THIRD], [ref, THIRD, alt]][number % 3]
        pairs = np.array([[0, 0], [1, 0], [1, 1]])[counts] * alleles.index(alt)
        pairs[-1] = len(alleles) - 1
        yield chrom, pos, name, alleles, pairs


def assert_counts(files, people=5):
    match = score_genotypes(uploads(files), ancestry="EUR").groups[0].match
    found = match.dosages(np.arange(313), range(6))
    np.testing.assert_allclose(found[:, :people], CALLS.counts[:, :people], atol=1e-6)
    return found


def test_pgen():
    pgenlib, rows = pytest.importorskip("pgenlib"), list(with_a_third_allele())

    def write(path):
        with pgenlib.PgenWriter(bytes(path), 6, 313, False, allele_ct_limit=3) as writer:
            for *_, alleles, pairs in rows:
                writer.append_alleles(pairs.astype(np.int32).ravel(), allele_ct=len(alleles))

    pvar = [[*place, alleles[0], ",".join(alleles[1:])] for *place, alleles, _ in rows]
    files = {"a.pgen": written(write), "a.pvar": text([["#CHROM POS ID REF ALT"], *pvar], " ")}
    assert_counts(files | {"a.psam": text([sample] for sample in ["#IID", *CALLS.samples])})


def test_pgen_with_the_lists_of_plink_1():
    pytest.importorskip("pgenlib")
    lists = bed(CALLS)
    files = {"a.pvar": lists["a.bim"], "a.psam": lists["a.fam"]}
    assert_counts(WRITERS["pgen"](CALLS) | files, people=6)


def chances(pairs, alleles, phased):
    """In BGEN's order: by haplotype, or by genotype with the larger allele changing last."""
    if phased:
        return np.eye(alleles)[pairs].reshape(len(pairs), -1)
    order = sorted(combinations_with_replacement(range(alleles), 2), key=lambda pair: pair[::-1])
    assert alleles == 2 or order == [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2)]
    return np.eye(len(order))[[order.index(tuple(sorted(pair))) for pair in pairs]]


@pytest.mark.parametrize("phased", [False, True])
@pytest.mark.parametrize("haploid", [False, True])
def test_bgen(phased, haploid):
    def write(path):
        with BgenWriter(path, 6, CALLS.samples, "zlib") as writer:
            for chrom, pos, name, alleles, pairs in with_a_third_allele():
                table = chances(pairs, len(alleles), phased)
                ploidy = np.array([2] * 5 + [2 - haploid], np.uint8)
                if haploid:
                    table[-1], table[-1, : len(alleles)] = np.nan, np.eye(len(alleles))[0]
                writer.add_variant(name, name, str(chrom), pos, alleles, table, ploidy, phased)

    last = assert_counts({"a.bgen": written(write)})[:, -1]
    assert not haploid or not (last <= 2).any()
