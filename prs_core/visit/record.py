"""Everything that was entered for one patient. Results are never stored: they follow from it."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from prs_core.assessment import THRESHOLD

if TYPE_CHECKING:
    from prs_core.pedigree.family import Pedigree
    from prs_core.scores.person import PersonGenetics


_DAYS_IN_YEAR = 365.25


@dataclass(frozen=True, kw_only=True)
class Visit:
    """Change one with `dataclasses.replace`."""

    label: str = ""
    """Whatever the counselor calls her. It stands on screens and documents, and in no file name."""
    assessed_on: datetime.date = field(default_factory=datetime.date.today)
    """The day on which what is known of her last changed."""
    ages_on: datetime.date | None = None
    """The day for which her age holds, if it is not `assessed_on`."""
    synthetic: bool = False
    history: Mapping[str, float | str] = field(default_factory=dict)
    """Her known answers, by field name."""
    pedigree: Pedigree | None = None
    genetics: PersonGenetics | None = None
    threshold: float = THRESHOLD
    guidelines: Literal["US", "UK"] = "US"
    explained_model: str | None = None
    """The key of the model that the counselor chose to show her."""

    @property
    def is_blank(self) -> bool:
        """Whether nothing about a patient has been entered."""
        return not (self.label or self.history or self.pedigree or self.genetics)

    def years_until(self, day: datetime.date) -> int:
        """The nearest whole number of years by which the ages lag on `day`; never negative."""
        return max(round((day - (self.ages_on or self.assessed_on)).days / _DAYS_IN_YEAR), 0)

    def dated(self, day: datetime.date, opened: Visit) -> Visit:
        """The visit as assessed on `day`. Her age is of that day if it differs from `opened`'s."""
        retyped = self.history.get("age") not in (None, opened.history.get("age"))
        ages_on = day if retyped else opened.ages_on or opened.assessed_on
        return replace(self, assessed_on=day, ages_on=None if ages_on == day else ages_on)

    def brought_up_to(self, day: datetime.date, opened: Visit | None = None) -> Visit:
        """The visit as of `day`: she and her living relatives are that many years older.

        An age that was typed since the visit was `opened` is already that of `day`, and stays.
        `ages_on` moves by the same whole years, so the rounding never adds up over updates.
        """
        opened = opened or self
        years, history, pedigree = opened.years_until(day), dict(self.history), self.pedigree
        ages_on = self.ages_on or self.assessed_on
        if history.get("age") in (None, opened.history.get("age")):
            ages_on += datetime.timedelta(days=round(years * _DAYS_IN_YEAR))
            if "age" in history:
                history["age"] = float(history["age"]) + years
        if pedigree and opened.pedigree:
            were = {(person.id, person.age) for person in opened.pedigree.people}
            pairs = zip(pedigree.people, pedigree.older_by(years).people, strict=True)
            people = (older if (now.id, now.age) in were else now for now, older in pairs)
            pedigree = replace(pedigree, people=tuple(people))
        return replace(self, assessed_on=day, ages_on=ages_on, history=history, pedigree=pedigree)
