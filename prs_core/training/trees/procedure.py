"""One run of Behravan's procedure: screen, search the variants, then add each group of factors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.parallel import map_in_order
from prs_core.progress import Progress
from prs_core.training.chunks import fill_missing, read_dosages, split_rows
from prs_core.training.development import Development
from prs_core.training.settings import OVERALL
from prs_core.training.trees.grids import Boosting, Grid
from prs_core.training.trees.learner import Learner
from prs_core.training.trees.search import Features, adaptive_search

VARIANTS = "selected variants"
_TOP_VARIANTS = 18  # those that meet the risk factors, as in the 2020 paper
_MOST_CALLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Run:
    """Three sets of a `Pool`'s people. Runs of one repetition share their test set."""

    train: Integers
    validation: Integers
    test: Integers
    repetition: int


class Pool:
    """The training and validation people together, from whom runs are drawn."""

    def __init__(self, study: Development, grid: Grid, seed: int) -> None:
        self.study, self._grid, self._seed = study, grid, seed
        self.case = np.concatenate([study.train.case, study.validation.case])
        self._people = np.concatenate([study.train.numbers, study.validation.numbers])
        self._factors = pd.concat([study.train.factors, study.validation.factors])
        self._screened: dict[Run, Integers] = {}
        self._tuned: dict[int, Boosting] = {}

    @property
    def groups(self) -> dict[str, list[str]]:
        """The factors of each group, and of all groups together if there are several."""
        groups = dict(self.study.factor_groups)
        if len(groups) > 1:
            groups[" + ".join(groups)] = list(self._factors.columns)
        return groups

    def screen(self, runs: Sequence[Run], progress: Progress) -> None:
        """In a large study keep, for each run, the variants most associated in its training set."""
        rows = self.study.rows
        most = min(self._grid.most_variants, _MOST_CALLS // len(self.case))
        if len(rows) <= most:
            return
        member, residual = np.zeros((2, len(self.case), len(runs)), np.float32)
        for number, run in enumerate(runs):
            member[run.train, number] = 1 / len(run.train)
            residual[run.train, number] = self.case[run.train] - self.case[run.train].mean()

        def trend(chunk: Integers) -> Floats:
            dosages = fill_missing(read_dosages(self.study.source, chunk, self._people))
            variance = np.square(dosages) @ member - (dosages @ member) ** 2
            return (dosages @ residual) ** 2 / np.maximum(variance, 1e-4)

        chunks = split_rows(rows, len(self.case))
        strength = np.vstack(list(map_in_order(trend, chunks, progress, "Screening variants")))
        for run, column in zip(runs, strength.T, strict=True):
            self._screened[run] = rows[np.sort(np.argsort(-column, kind="stable")[:most])]

    def learner(self, run: Run, tick: Callable[[], None]) -> Learner:
        """The run's data, with unknowns at its training means, and its repetition's settings."""
        order = np.concatenate([run.train, run.validation, run.test])
        screened = self._screened.get(run, self.study.rows)
        rows = np.concatenate([screened, np.setdiff1d(self.published_rows, screened)])
        dosages = read_dosages(self.study.source, rows, self._people[order])
        factors = self._factors.to_numpy(np.float32)[order].T
        fitted, seen = len(run.train), len(run.train) + len(run.validation)
        learner = Learner(
            fill_missing(np.vstack([dosages, factors]), fitted),
            [*self.study.variants.names(rows), *self._factors.columns],
            rows,
            tuple(range(len(screened))),
            self.case[order],
            slice(fitted),
            slice(fitted, seen),
            slice(seen, None),
            self._grid,
            Boosting(),
            self._seed,
            tick,
        )
        if run.repetition not in self._tuned:
            self._tuned[run.repetition] = learner.tuned()
        return replace(learner, boosting=self._tuned[run.repetition])

    @property
    def published_rows(self) -> Integers:
        """The outside score's variants; of a very large score, those of most weight."""
        if (outside := self.study.outside.get(OVERALL)) is None:
            return self.study.rows[:0]
        return outside.rows[np.argsort(-np.abs(outside.weights), kind="stable")[:1_000]]


def factor_features(learner: Learner, factors: Sequence[str]) -> Features:
    """The feature numbers of these risk factors."""
    return tuple(learner.names.index(name, len(learner.rows)) for name in factors)


def select_features(learner: Learner, groups: Mapping[str, Sequence[str]]) -> dict[str, Features]:
    """The best variants, and then the best of the top variants with each group of factors."""
    gains = learner.gains(learner.candidates)
    used = _by_gain(learner.candidates, gains)[: max(int(np.count_nonzero(gains)), 1)]
    order, size = _search(learner, used[: learner.grid.most_candidates])
    selections = {VARIANTS: order[:size]}
    for name, factors in groups.items():
        mixed, size = _search(learner, order[:_TOP_VARIANTS] + factor_features(learner, factors))
        selections[f"{VARIANTS} + {name}"] = mixed[:size]
    return selections


def _search(learner: Learner, candidates: Features) -> tuple[Features, int]:
    grid = learner.grid
    return adaptive_search(
        _by_gain(candidates, learner.gains(candidates)),
        lambda window: _by_gain(window, learner.gains(window, grid.ranking_trees)),
        lambda features: learner.precision(features, learner.validation),
        grid.windows,
        grid.prefixes,
    )


def _by_gain(features: Features, gains: Floats) -> Features:
    return tuple(features[place] for place in np.argsort(-gains, kind="stable"))
