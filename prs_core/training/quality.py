"""Quality control with the limits of Hou et al. (2022). Each step sees the last one's survivors.

Only the Hardy-Weinberg step looks at outcomes, and it sees training people alone.
"""

import math
from dataclasses import dataclass, field

import numba
import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import InputError
from prs_core.parallel import map_in_order
from prs_core.progress import Progress, part
from prs_core.training.chunks import (
    Calls,
    DosageSource,
    read_dosages,
    split_rows,
)
from prs_core.training.hardy_weinberg import hardy_weinberg_p
from prs_core.training.kinship import find_relatives, kinship_by_chance, people_to_drop
from prs_core.training.settings import Settings
from prs_core.training.variants import Variants

CONTROLS_P, CASES_P = 1e-6, 1e-10
FEWEST_GENOME_WIDE = 1_000
"""With fewer variants, kinship is noise and principal components absorb the signal."""
ENOUGH_GENOME_WIDE = 10_000
_NOTABLE_LOSS = 0.2
_SMALL_PANEL = 100
_SMALL_PANEL_CALL_RATE, _SMALL_PANEL_MISSING = 0.98, 2
_CONTROL, _CASE, _OTHER, _EXCLUDED = range(4)


@dataclass
class Flow:
    """Who and what is left after each step."""

    rows: Integers
    """The variants left, by their number in the file, in genome order."""
    people: Integers
    """The people left, by their number in the file."""
    steps: list[tuple[str, int, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def record(
        self, step: str, *, variants: Flags | None = None, people: Flags | None = None
    ) -> None:
        """Keep those flagged, and note the counts."""
        if variants is not None:
            self.rows = self.rows[variants]
        if people is not None:
            self.people = self.people[people]
        self.steps.append((step, len(self.rows), len(self.people)))
        if not len(self.rows) or not len(self.people):
            left = "person" if len(self.rows) else "variant"
            raise InputError(f"No {left} passes the step “{step}”, so nothing can be trained.")

    def table(self) -> pd.DataFrame:
        """A row per step, with what it removed and what it left."""
        table = pd.DataFrame(self.steps, columns=["step", "variants", "people"])
        removed = -table[["variants", "people"]].diff().fillna(0).astype(int)
        return table.join(removed.add_suffix("_removed"))


def control_quality(
    source: DosageSource,
    variants: Variants,
    flow: Flow,
    training_case: Floats,
    settings: Settings,
    progress: Progress,
) -> None:
    """Run every step on `flow`. `training_case` is 1, 0 or NaN for each person in the file."""
    missing_calls = np.zeros(len(training_case), np.int64)
    everyone = flow.people
    missing_calls[everyone] = _call_rates(source, flow, settings.call_rate, part(progress, 0, 0.3))
    _frequencies(source, flow, training_case, settings.minor_frequency, part(progress, 0.3, 0.6))
    _kinship(source, variants, flow, missing_calls, part(progress, 0.6, 1))


def genome_wide_rows(variants: Variants, rows: Integers) -> Integers:
    """Up to 10,000 evenly spaced autosomal variants, for kinship and principal components."""
    autosomal = rows[variants.autosomal[rows]]
    count = min(len(autosomal), ENOUGH_GENOME_WIDE)
    return autosomal[np.arange(count) * len(autosomal) // max(count, 1)]


def _most_missing(count: int, call_rate: float) -> int:
    return math.floor(count * (1 - call_rate) + 1e-6)  # a rate on the limit passes


def _call_rates(source: DosageSource, flow: Flow, call_rate: float, progress: Progress) -> Integers:
    """Both call-rate steps, in one pass. Returns the missing calls of all who entered."""
    variants, people = len(flow.rows), len(flow.people)
    small = variants < _SMALL_PANEL
    variant_rate = min(call_rate, _SMALL_PANEL_CALL_RATE) if small else call_rate
    allowed = _most_missing(len(flow.people), variant_rate)
    chunks = map_in_order(
        lambda rows: _count_missing(source.counts(rows), flow.people, allowed),
        split_rows(flow.rows, len(flow.people)),
        progress,
        "Call rates",
    )
    passing, missing_calls = [], np.zeros(len(flow.people), np.int64)
    for passed, missing in chunks:
        passing.append(passed)
        missing_calls += missing
    flow.record(f"Variant call rate ≥ {variant_rate * 100:g}%", variants=np.concatenate(passing))
    allowed = _most_missing(len(flow.rows), call_rate)
    step = f"Person call rate ≥ {call_rate * 100:g}%"
    if len(flow.rows) < _SMALL_PANEL:
        allowed = max(allowed, _SMALL_PANEL_MISSING)
        step = f"At most {allowed} missing calls per person"
    flow.record(step, people=missing_calls <= allowed)
    lost = 1 - len(flow.rows) / variants, 1 - len(flow.people) / people
    if max(lost) > _NOTABLE_LOSS:
        flow.notes.append(
            f"The call-rate limit removed {lost[0]:.0%} of the variants and {lost[1]:.0%} of the "
            "people, and any signal in them. A lower limit (--call-rate) keeps more."
        )
    return missing_calls


def _frequencies(
    source: DosageSource, flow: Flow, training_case: Floats, minimum: float, progress: Progress
) -> None:
    group = np.full(len(training_case), _EXCLUDED, np.uint8)
    group[flow.people] = np.nan_to_num(training_case[flow.people], nan=_OTHER)

    def judge(rows: Integers) -> Flags:
        counts = _count_genotypes(source.counts(rows), group)
        none, one, two = counts[:, :_EXCLUDED].sum(axis=1).T
        minor = one + 2 * np.minimum(none, two)
        common = (minor > 0) & (minor >= 2 * (none + one + two) * minimum - 1e-6)
        balanced = hardy_weinberg_p(counts[:, _CONTROL]) >= CONTROLS_P
        return np.stack([common, balanced & (hardy_weinberg_p(counts[:, _CASE]) >= CASES_P)])

    chunks = split_rows(flow.rows, len(group))
    common, balanced = np.hstack(list(map_in_order(judge, chunks, progress, "Allele frequencies")))
    flow.record(f"Minor allele frequency ≥ {minimum * 100:g}%", variants=common)
    flow.record("Hardy-Weinberg equilibrium", variants=balanced[common])


def _kinship(
    source: DosageSource, variants: Variants, flow: Flow, missing: Integers, progress: Progress
) -> None:
    rows = genome_wide_rows(variants, flow.rows)
    if len(rows) < FEWEST_GENOME_WIDE or np.ptp(variants.chromosome[rows]) == 0:
        flow.notes.append(
            f"Relatives were not looked for: that takes at least {FEWEST_GENOME_WIDE:,} variants "
            "on several chromosomes. Relatives on both sides of the split would flatter a score."
        )
        return
    relatives = find_relatives(read_dosages(source, rows, flow.people), progress=progress)
    if (relatives.kinship < kinship_by_chance(len(flow.people), len(rows))).any():
        flow.notes.append(
            f"Kinship rests on only {len(rows):,} variants, so some of the people dropped as "
            "relatives may be unrelated."
        )
    unrelated = np.ones(len(flow.people), bool)
    unrelated[people_to_drop(relatives, missing[flow.people])] = False
    flow.record("No second-degree or closer relative", people=unrelated)


@numba.njit(cache=True, nogil=True)
def _count_missing(calls: Calls, people: Integers, allowed: int) -> tuple[Flags, Integers]:
    """Which variants pass, and each person's missing calls over those."""
    included = np.zeros(calls.shape[1], np.int32)
    included[people] = 1
    passed = np.zeros(len(calls), np.bool_)
    missing = np.zeros(calls.shape[1], np.int32)
    for variant in range(len(calls)):
        row, absent = calls[variant], 0
        for person in range(len(row)):
            absent += 0 if row[person] >= 0 else included[person]
        passed[variant] = absent <= allowed
        if 0 < absent <= allowed:
            for person in range(len(row)):
                missing[person] += 0 if row[person] >= 0 else 1
    return passed, missing[people]


@numba.njit(cache=True, nogil=True)
def _count_genotypes(calls: Calls, group: Integers) -> Integers:
    """People by [variant, group, copies]; a dosage counts as its nearest whole number."""
    counts = np.zeros((len(calls), _EXCLUDED + 1, 3), np.int64)
    for variant in range(len(calls)):
        row, tally = calls[variant], counts[variant]
        for person in range(len(row)):
            if row[person] >= 0:
                tally[group[person], (2 * row[person] >= 1) + (2 * row[person] > 3)] += 1
    return counts
