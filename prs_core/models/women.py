"""Columns of women, as every model reads them. One patient is a cohort of one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.fields import Choice, Problem, patient
from prs_core.fields.kinds import NEVER
from prs_core.pedigree.evidence import FamilyEvidence
from prs_core.scores.laboratory import laboratory_scores
from prs_core.scores.polygenic import Polygenic
from prs_core.tables.columns import Table, impossible_values

Answer: TypeAlias = float | str | None
"""One woman's value in one field; None is unknown."""


@dataclass(frozen=True)
class Women:
    """What is known of each woman. Make one with `of`, `from_table` or `one`."""

    ids: Texts
    _columns: Mapping[str, NDArray[Any]]
    """Numbers, or for a choice the place of each value in its declaration, with -1 for unknown."""
    rejected: tuple[Problem, ...]
    """Values that were impossible, and are therefore unknown in the columns."""
    polygenic: Polygenic
    families: FamilyEvidence

    @classmethod
    def of(
        cls, ids: Texts, answers: Mapping[str, Any], rejected: Sequence[Problem] = ()
    ) -> "Women":
        """From a column for each known field; see `with_answers` for what a column may be."""
        count = len(ids)
        no_number, no_choice = np.full(count, np.nan), np.full(count, -1, dtype=np.int8)
        unknown = {
            name: no_choice if isinstance(field, Choice) else no_number
            for name, field in patient.FIELDS.items()
        }
        blank = cls(
            ids, unknown, tuple(rejected), Polygenic.absent(count), FamilyEvidence.absent(count)
        )
        women = blank.with_answers(answers)
        if women.unknown("prs_z").all():
            return women
        return women.with_polygenic(
            laboratory_scores(women.number("prs_z"), women.choices("prs_ancestry"))
        )

    @classmethod
    def from_table(cls, table: Table) -> "Women":
        """From a patients table."""
        answers = {name: column for name, column in table.columns.items() if name in patient.FIELDS}
        return cls.of(np.asarray(table.columns["id"]), answers, table.problems)

    @classmethod
    def one(cls, history: Mapping[str, Answer]) -> "Women":
        """From one woman's answers."""
        answers = {name: [answer] for name, answer in history.items()}
        return cls.of(np.array(["patient"], dtype=object), answers)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def age(self) -> Floats:
        return self._columns["age"]

    def number(self, name: str) -> Floats:
        """A numeric field: NaN where unknown, `NEVER` where it has not happened."""
        return self._columns[name]

    def choices(self, name: str) -> pd.Categorical:
        """A field that is a closed set."""
        return pd.Categorical.from_codes(self._columns[name], patient.choice(name).values)

    def lookup(self, name: str, by_value: Mapping[str, Any], otherwise: Any) -> NDArray[Any]:
        """Each woman's entry of `by_value`; `otherwise` for other values and for unknown."""
        entries = [by_value.get(value, otherwise) for value in patient.choice(name).values]
        return np.array([*entries, otherwise]).take(self._columns[name])

    def has(self, name: str, *values: str) -> Flags:
        """Whose answer is one of `values`."""
        column, declared = self._columns[name], patient.choice(name).values
        return reduce(np.logical_or, (column == declared.index(value) for value in values))

    def unknown(self, name: str) -> Flags:
        """Whose answer is unknown."""
        column = self._columns[name]
        return column < 0 if isinstance(patient.FIELDS[name], Choice) else np.isnan(column)

    def history(self, row: int) -> dict[str, float | str]:
        """One woman's known answers."""
        known: dict[str, float | str] = {}
        for name, field in patient.FIELDS.items():
            value = self._columns[name][row]
            if isinstance(field, Choice) and value >= 0:
                known[name] = field.values[value]
            elif not isinstance(field, Choice) and not np.isnan(value):
                known[name] = float(value)
        return known

    def with_answers(self, answers: Mapping[str, Any]) -> "Women":
        """The same women with these fields replaced.

        A numeric column is any sequence, with NaN or None for unknown. A column of choices is a
        `pandas.Categorical` or a sequence of declared values, with None for unknown.
        """
        columns, rejected = dict(self._columns), list(self.rejected)
        for name, values in answers.items():
            field = patient.FIELDS[name]
            if isinstance(field, Choice):
                columns[name] = _places(field, values)
                continue
            columns[name] = np.asarray(values, dtype=np.float64)
            problem = impossible_values(field, columns[name])
            if problem.rows.any():
                columns[name] = np.where(problem.rows, np.nan, columns[name])
                rejected.append(problem)
        # Either answer alone says that she has had no birth.
        births, first = columns["births"], columns["first_birth_age"]
        columns["births"] = np.where(np.isnan(births) & (first == NEVER), 0, births)
        columns["first_birth_age"] = np.where(np.isnan(first) & (births == 0), NEVER, first)
        not_yet = columns["postmenopausal"] == patient.choice("postmenopausal").values.index("no")
        menopause = columns["menopause_age"]
        columns["menopause_age"] = np.where(np.isnan(menopause) & not_yet, NEVER, menopause)
        return replace(self, _columns=columns, rejected=tuple(rejected))

    def with_polygenic(self, polygenic: Polygenic) -> "Women":
        """The same women with other polygenic scores."""
        return replace(self, polygenic=polygenic)

    def take(self, rows: Integers | slice) -> "Women":
        """Some of the women, in the order given; a row may repeat."""
        return Women(
            self.ids[rows],
            {name: column[rows] for name, column in self._columns.items()},
            tuple(replace(problem, rows=problem.rows[rows]) for problem in self.rejected),
            self.polygenic.take(rows),
            self.families.take(rows),
        )

    @property
    def family_unknown(self) -> Flags:
        """Whose pedigree says nothing of her mother, as after adoption."""
        return self.families.present & self.unknown("first_degree_relatives")

    @property
    def had_finding(self) -> Flags:
        """Whose finding shows that there was a biopsy. "No atypia" is also true after none."""
        never = self.has("biopsy_result", "no_atypia") & (self.number("biopsies") == 0)
        return ~self.unknown("biopsy_result") & ~never

    @property
    def is_carrier(self) -> Flags:
        """Who is known to carry a pathogenic variant, in any gene."""
        return ~self.unknown("pathogenic_variant") & ~self.has("pathogenic_variant", "no")

    @property
    def carries_brca(self) -> Flags:
        """Who is known to carry BRCA1 or BRCA2. `pathogenic_variant` may name a second gene."""
        stated = self.has("pathogenic_variant", *patient.BRCA_VARIANTS)
        return stated | (self.families.genotype[:, 0] == 0)

    @property
    def past_menopause(self) -> Flags:
        """Who is known to be past menopause, at a known age or not."""
        return (self.number("menopause_age") < NEVER) | self.has("postmenopausal", "yes")

    @property
    def on_hormones(self) -> Flags:
        """Who takes menopausal hormone therapy now."""
        return self.has("hormone_therapy", "current", "current_combined", "current_estrogen")

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Impossible values and contradictions, each blamed on one field."""
        return tuple(p for p in (*self.rejected, *self._contradictions()) if p.rows.any())

    def _contradictions(self) -> Iterator[Problem]:
        for name in ("menarche_age", "first_birth_age", "menopause_age"):
            at, label = self.number(name), patient.FIELDS[name].label
            yield Problem(name, (at > self.age) & (at != NEVER), f"{label} is above her age now.")
            if name != "menarche_age":
                early = at < self.number("menarche_age")
                yield Problem(name, early, f"{label} is below her age at first period.")
        births, first = self.number("births"), self.number("first_birth_age")
        yield Problem(
            "births",
            (births > 0) & (first == NEVER) | (births == 0) & (first < NEVER),
            "The number of live births and the age at first birth contradict each other.",
        )
        menopause = self.number("menopause_age")
        yield Problem(
            "menopause_age",
            self.has("postmenopausal", "yes") & (menopause == NEVER)
            | self.has("postmenopausal", "no") & (menopause < NEVER),
            "“Past menopause” and the age at menopause contradict each other.",
        )
        yield Problem(
            "biopsy_result",
            self.had_finding & (self.number("biopsies") == 0),
            "A biopsy finding is given, but the number of biopsies is 0.",
        )


def _places(field: Choice, values: Any) -> NDArray[np.int8]:
    place = {value: index for index, value in enumerate(field.values)}
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        column = pd.Categorical(values)
        return np.array([*(place[v] for v in column.categories), -1], np.int8).take(column.codes)
    return np.array([place[value] if isinstance(value, str) else -1 for value in values], np.int8)
