"""Seeded case-control studies for the score lab. Their effects are far larger than real ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from prs_core.arrays import Flags, Floats, Integers
from prs_core.scores.published import log_or_per_sd
from prs_core.simulation.genotype_files import plink1_files
from prs_core.simulation.genotypes import Calls, simulate_genotypes
from prs_core.sources import Upload

EXAMPLE_FACTORS = {"risk factors": ("family_history", "hormone_therapy", "menarche_age")}
_SHARED, _PER_SUBTYPE = 10, 3
_FAULTS = 8


@dataclass(frozen=True)
class SimulatedStudy:
    """The files that a researcher would bring."""

    genotypes: list[Upload]
    phenotypes: pd.DataFrame
    genes: Upload | None = None
    edges: Upload | None = None


def example_study(*, seed: int, people: int = 1_800) -> SimulatedStudy:
    """European-ancestry women typed at PRS313's sites and 3,000 others.

    Risk follows PRS313, large effects at 16 of its sites (three for each ER subtype alone), age,
    family history, and hormone therapy in carriers of one variant. A few variants and samples are
    spoilt, for quality control to find.
    """
    random = np.random.default_rng([seed, 1])
    z = random.normal(size=people)
    calls = simulate_genotypes(_ids(people), "EUR", seed=seed, z=z)
    common = np.flatnonzero(np.abs(calls.counts.mean(axis=1) - 1) < 0.4)
    # At PRS313's sites, so that a score trained here finds its variants in every example file.
    published = simulate_genotypes(_ids(1), "EUR", seed=seed, panel=False).names
    typed = common[np.isin(calls.names[common], published)]
    causal = random.choice(typed, _SHARED + 2 * _PER_SUBTYPE, replace=False)
    centred = calls.counts[causal] - calls.counts[causal].mean(axis=1, keepdims=True)
    effects = random.choice([-1, 1], len(causal)) * random.uniform(0.5, 0.7, len(causal))
    shared, *subtypes = np.split(effects[:, None] * centred, [_SHARED, _SHARED + _PER_SUBTYPE])

    age = random.integers(40, 75, people)
    family, hormones = random.random((2, people)) < [[0.2], [0.35]]
    log_odds = log_or_per_sd("prs313", "EUR") * z + shared.sum(axis=0) + 0.02 * (age - 57)
    log_odds += 0.6 * family + 1.2 * (hormones & (calls.counts[causal[0]] > 0)) - 0.6
    positive, negative = (
        share * np.exp(log_odds + 1.5 * own.sum(axis=0))
        for share, own in zip((0.7, 0.3), subtypes, strict=True)
    )
    draw = random.random(people) * (1 + positive + negative)
    status = np.select([draw < positive, draw < positive + negative], ["positive", "negative"], "")
    phenotypes = {
        "id": calls.samples,
        "case": (status != "").astype(int),
        "er_status": status,
        "age": age,
        "study": random.choice(["A", "B", "C"], people),
        "family_history": family.astype(int),
        "hormone_therapy": hormones.astype(int),
        "menarche_age": random.integers(10, 17, people),
        "synthetic": "yes",
    }
    _spoil(calls, np.setdiff1d(common, causal), random)
    return SimulatedStudy(_files(calls), pd.DataFrame(phenotypes), *_gene_files(calls, causal))


def planted_interactions(*, seed: int, people: int = 3_000) -> SimulatedStudy:
    """200 independent variants and four factors, with two interactions that trees should find.

    Carrying the first variant interacts with carrying the second, and `exposure` with carrying
    the third. `measure` and five more variants act additively; the other two factors are idle.
    """
    random = np.random.default_rng(seed)
    frequency = np.concatenate([[0.3] * 3, random.uniform(0.1, 0.5, 197)])[:, None]
    counts = random.binomial(2, frequency, (200, people)).astype(np.int8)
    exposure, habit = random.random((2, people)) < [[0.5], [0.2]]
    measure, noise = random.normal(size=(2, people))
    log_odds = _together(counts[0] > 0, counts[1] > 0) + _together(exposure, counts[2] > 0)
    log_odds += 0.3 * measure + 0.2 * (counts[3:8] - 2 * frequency[3:8]).sum(axis=0)
    number = np.arange(1, 201)
    names = np.array([f"variant{each}" for each in number], dtype=object)
    ref, alt = (np.full(200, allele, dtype=object) for allele in "AG")
    calls = Calls(_ids(people), np.ones(200, int), number * 1_000_000, names, ref, alt, counts)
    phenotypes = {
        "id": calls.samples,
        "case": (random.random(people) < expit(log_odds)).astype(int),
        "exposure": exposure.astype(int),
        "measure": measure,
        "habit": habit.astype(int),
        "noise": noise,
        "synthetic": "yes",
    }
    return SimulatedStudy(_files(calls), pd.DataFrame(phenotypes))


def _together(first: Flags, second: Flags) -> Floats:
    return np.select([first & second, first, second], [1.5, -0.5, -1.0], 0.0)


def _ids(people: int) -> list[str]:
    return [f"Example-{number:04}" for number in range(1, people + 1)]


def _files(calls: Calls) -> list[Upload]:
    return [Upload(f"synthetic{ending}", data) for ending, data in plink1_files(calls).items()]


def _spoil(calls: Calls, idle: Integers, random: np.random.Generator) -> None:
    """Duplicate samples, badly called variants and samples, and variants with no heterozygotes."""
    counts = calls.counts
    patchy, homozygous = random.choice(idle, (2, _FAULTS), replace=False)
    degraded, copies, originals = random.choice(counts.shape[1], (3, _FAULTS), replace=False)
    counts[:, copies] = counts[:, originals]
    counts[homozygous] = 2 * (counts[homozygous] > 0)
    missing = np.full(counts.shape, 0.001, np.float32)
    missing[patchy] = missing[:, degraded] = 0.05
    counts[random.random(counts.shape, np.float32) < missing] = -1


def _gene_files(calls: Calls, causal: Integers) -> tuple[Upload, Upload]:
    """An invented gene around each causal variant, and two chains of interactions among them."""
    places = enumerate(zip(calls.chrom[causal], calls.pos[causal], strict=True), 1)
    genes = [f"{chrom}\t{pos - 1}\t{pos + 20_000}\tSIM{n}\n" for n, (chrom, pos) in places]
    edges = [f"SIM{n},SIM{n + step}\n" for n in (1, 2, 3, 4, 8, 9, 10) for step in (1, 2)]
    return Upload("genes.bed", "".join(genes).encode()), Upload(
        "edges.csv", "".join(edges).encode()
    )
