"""What became of each woman: the columns that say so, and their meaning."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import TableError
from prs_core.fields import Choice, Number, Option, Problem, Text
from prs_core.fields.kinds import means_unknown
from prs_core.tables import Table
from prs_core.validation.follow_up import HORIZON, FollowUp

_LONGEST_FOLLOW_UP = 50
_LAST_DAYS, _CUT_OFF_SHARE = 0.01, 0.1
_DATE = r"(?!.*9999)\d{1,4}([-/.]\d\d?[-/.]|[- ]?[A-Za-z]{3}[- ]?)\d{1,4}( [\d:]+)?"
_ABOUT_DEATH = re.compile(r"(?i)death|(?<![a-z])(died|dead|alive)(?![a-z])|deceas|vital.?stat")

FOLLOW_UP_YEARS = Number(
    "follow_up_years",
    "Follow-up",
    unit="years",
    low=0,
    help="Years from the assessment to her cancer, her death or her last contact.",
    spellings=(
        *("time", "time years", "follow-up time", "years of follow-up", "fu years"),
        *("futime", "survival time", "time to event", "person years"),
    ),
)
OUTCOME = Choice(
    "outcome",
    "Outcome",
    options=(
        Option(
            "none",
            "Neither",
            ("0", "no", "n", "false", "censored", "alive", "no cancer", "control"),
        ),
        Option("cancer", "Breast cancer", ("1", "yes", "y", "true", "case", "invasive")),
        Option("death", "Death", ("2", "dead", "died", "deceased")),
    ),
    help="What ended her follow-up: invasive breast cancer, death from another cause, or neither.",
    spellings=("event", "status", "event type", "endpoint"),
)
DIED = Choice(
    "died",
    "Died",
    options=(
        Option("no", "Alive", ("0", "n", "false")),
        Option("yes", "Dead", ("1", "y", "true", "died", "deceased"), pattern=_DATE),
    ),
    help="If the outcome does not record deaths: whether her follow-up ended in one, or its date.",
    spellings=("death", "dead", "deceased", "date of death", "death date", "dod"),
)
# Registries write 1 for alive and trials 1 for dead, so numbers must be explained.
VITAL_STATUS = Choice(
    "vital_status",
    "Vital status",
    options=(Option("alive", "Alive", ("living",)), Option("dead", "Dead", ("died", "deceased"))),
    help="In place of Died: alive or dead at the end of her follow-up.",
)
CASE = Choice(
    "case",
    "Case or control",
    options=(
        Option("no", "Control", ("0", "n", "false", "unaffected")),
        Option("yes", "Case", ("1", "y", "true", "affected", "cancer")),
    ),
    help="For a case-control study, in place of follow-up and outcome.",
    spellings=("case status", "case/control", "is case"),
)
SUBTYPE = Text(
    "subtype",
    "Tumour subtype",
    help="For cases, in your own words, such as ER+, HER2+ or triple negative.",
    spellings=("tumor subtype", "molecular subtype", "cancer subtype"),
)
ER_STATUS = Choice(
    "er_status",
    "ER status",
    options=(
        Option("positive", "ER-positive", ("pos", "+", "ER+", "ER pos", "1", "yes")),
        Option("negative", "ER-negative", ("neg", "ER-", "ER−", "ER neg", "0", "no")),
    ),
    help="The tumour's estrogen receptor status. If absent, it is read from the subtype.",
    spellings=("ER", "estrogen receptor", "oestrogen receptor"),
)
FIELDS = (FOLLOW_UP_YEARS, OUTCOME, DIED, VITAL_STATUS, CASE, SUBTYPE, ER_STATUS)

# "ER/PR+" is counted as ER-positive: tumours with PR but no ER are rare. "HER2+" says nothing.
_ER_IN_SUBTYPE = {
    "positive": re.compile(r"\b(er(\W?pr)?|hr)\s?(\+|\W?pos)|^luminal"),
    "negative": re.compile(r"\b(er(\W?pr)?(/her2)?|hr)\s?(-(?!pos|pr\+)|\W?neg)|^triple|^tn"),
}


@dataclass(frozen=True)
class Outcomes:
    """One entry per woman."""

    case: Flags
    recorded: Flags
    """False where the table does not say what became of her."""
    follow_up: FollowUp | None
    """None for case-control data, which can say nothing of absolute risk."""
    subtype: pd.Categorical
    er_status: pd.Categorical

    @property
    def known(self) -> Flags:
        """Who is certainly a case or a control."""
        return self.recorded if self.follow_up is None else self.recorded & self.follow_up.known

    @property
    def comparable(self) -> Flags:
        """The `known`; but only the cases if every control is a woman who died early."""
        too_short = self.follow_up is not None and self.follow_up.too_short
        return self.known & self.case if too_short else self.known

    @property
    def weight(self) -> Floats:
        """The weights that make up for the women lost to follow-up."""
        return np.ones(len(self.case)) if self.follow_up is None else self.follow_up.weight

    def take(self, rows: Integers | Flags) -> "Outcomes":
        """The same for some of the women."""
        return Outcomes(
            self.case[rows],
            self.recorded[rows],
            None if self.follow_up is None else self.follow_up.take(rows),
            self.subtype[rows],
            self.er_status[rows],
        )


def read_outcomes(table: Table) -> Outcomes | None:
    """The outcomes of a table typed with `FIELDS`, or None if it has none.

    Follow-up and outcome together make a cohort. Either `case`, or an outcome without follow-up,
    makes case-control data.
    """
    columns = table.columns
    follow_up = None
    if OUTCOME.name in columns and FOLLOW_UP_YEARS.name in columns:
        follow_up = _follow_up(table)
        case, recorded = follow_up.case, pd.notna(columns[OUTCOME.name]) & (follow_up.time >= 0)
    elif CASE.name in columns:
        _refuse_blank_controls(table, CASE.name, "no")
        case, recorded = columns[CASE.name] == "yes", pd.notna(columns[CASE.name])
    elif OUTCOME.name in columns:
        case, recorded = _outcome(table) == "cancer", pd.notna(columns[OUTCOME.name])
    else:
        return None
    subtype = categories(columns.get(SUBTYPE.name, np.full(len(table), "", dtype=object)))
    er_status = pd.Series(columns.get(ER_STATUS.name, subtype.map(_er_status, na_action="ignore")))
    return Outcomes(case, recorded, follow_up, subtype, pd.Categorical(er_status, ER_STATUS.values))


def categories(cells: pd.Series | np.ndarray) -> pd.Categorical:
    """Free text as categories. Spellings that differ only in case or spacing are one."""
    place, distinct = pd.factorize(cells)
    first_spelling: dict[str, str] = {}
    names = [
        None if means_unknown(text) else first_spelling.setdefault(_spelling(text), text)
        for text in map(str, distinct)
    ]
    ordered = sorted(first_spelling.values(), key=lambda name: name.casefold())
    return pd.Categorical([*names, None], ordered)[place]


def _spelling(text: str) -> str:
    """Gentler than `simplify`, under which "1.5" and "15" would be one group."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def _er_status(subtype: str) -> str | None:
    text = subtype.casefold().replace("−", "-").replace("–", "-").replace("_", " ")
    return next((status for status, said in _ER_IN_SUBTYPE.items() if said.search(text)), None)


def counted_from_one(table: Table) -> tuple[Problem, ...]:
    """A problem if nobody is well, as when 1 is censored and 2 a cancer in R's survival."""
    outcome = table.columns[OUTCOME.name]
    if (outcome == "none").any() or not (outcome == "death").any():
        return ()
    text = "By it, every woman had cancer or died. Code 0 for neither, 1 for cancer, 2 for death."
    return (Problem(OUTCOME.name, outcome == "death", text, unreadable=True),)


def _outcome(table: Table) -> pd.Categorical:
    _refuse_blank_controls(table, OUTCOME.name, "none")
    return table.columns[OUTCOME.name]


def _refuse_blank_controls(table: Table, name: str, control: str) -> None:
    """Leaving out the unknown would leave only the cases, and an O/E many times too high."""
    column = table.columns[name]
    if pd.isna(column).any() and pd.notna(column).any() and not (column == control).any():
        raise TableError(
            f"{table.sheet.name}: the column “{table.headings[name]}” is filled in only for the "
            "cases. An empty cell means unknown, so write 0 for each woman without cancer."
        )


def _follow_up(table: Table) -> FollowUp:
    years = np.asarray(table.columns[FOLLOW_UP_YEARS.name], dtype=float)
    if (years > _LONGEST_FOLLOW_UP).any():
        row = table.sheet.cells.index[np.nanargmax(years)]
        raise TableError(
            f"{table.sheet.name}, row {row}, column “{table.headings[FOLLOW_UP_YEARS.name]}”: "
            f"follow-up of over {_LONGEST_FOLLOW_UP} years. Give it in years, not months or days."
        )
    outcome = _outcome(table)
    cancer, death = outcome == "cancer", _deaths(table, outcome)
    well, timed = (outcome == "none") & ~death, ~np.isnan(years)
    if well.any() and timed.any() and not timed[well].any():
        raise TableError(
            f"{table.sheet.name}: the column “{table.headings[FOLLOW_UP_YEARS.name]}” is filled in "
            "only for women who had cancer or died. Give the others' years to their last contact."
        )
    return FollowUp(_to_the_horizon(years, well), cancer, death)


def _to_the_horizon(years: Floats, well: Flags) -> Floats:
    """Follow-up cut off at 1,826 days comes to 4.9993 years, and those women were not lost."""
    late = well & (years > HORIZON - _LAST_DAYS)
    short = late & (years < HORIZON)
    return np.where(short, HORIZON, years) if short.sum() > _CUT_OFF_SHARE * late.sum() else years


def _deaths(table: Table, outcome: pd.Categorical) -> Flags:
    """Who died without cancer. To count her as lost instead would raise O/E."""
    if (outcome == "death").any():
        return outcome == "death"
    words = {DIED.name: "yes", VITAL_STATUS.name: "dead"}
    said = [table.columns[name] == word for name, word in words.items() if name in table.columns]
    if not said and (unread := next(filter(_ABOUT_DEATH.search, table.unused), None)):
        raise TableError(
            f"{table.sheet.name}: the outcome records no death, and the column “{unread}” may. "
            "If it says who died, name it “died”, or choose it as that field. If not, rename it."
        )
    return np.logical_or.reduce([np.zeros(len(table), bool), *said]) & (outcome == "none")
