"""A whole review and validation of one cohort, as the tables that pages and commands show."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import pandas as pd

from prs_core import __version__
from prs_core.assessment.concordance import concordance
from prs_core.progress import Progress, part, silent
from prs_core.validation import curves, design, flow, review
from prs_core.validation.characteristics import table_one
from prs_core.validation.cohort import SYNTHETIC_NOTICE, Cohort, Roll
from prs_core.validation.correlation import correlations
from prs_core.validation.metrics import labelled, metric_files, stack
from prs_core.validation.polygenic import PRS
from prs_core.validation.risks import RiskValidation
from prs_core.validation.scores import ScoreValidation, by_er_status
from prs_core.validation.study import TUMOURS, Settings
from prs_core.wording import listing

_SCORE_TABLES = ("bands", "odds_ratio_deciles", "interactions", "meta_analysis")
_SHARED_TABLES = ("metrics", "comparisons", "fit_tests")


@dataclass(frozen=True)
class Plan:
    """What to compare, and within which groups."""

    settings: Settings = field(default_factory=Settings)
    models: Sequence[str] | None = None
    """None for `design.widely_assessed`."""
    by: Sequence[str] | None = None
    """None for those of site, race, family history, age and BMI that the table has."""
    adjust: Sequence[str] = ()
    """The covariates of the scores' odds ratios, hazard ratios and adjusted AUC."""


class Analysis:
    """Nothing is computed until it is asked for, and nothing twice."""

    def __init__(self, cohort: Cohort, plan: Plan) -> None:
        self.cohort, self.settings, columns = cohort, plan.settings, cohort.columns
        self.models = list(design.widely_assessed(cohort) if plan.models is None else plan.models)
        self.by = list(
            map(columns.resolve, columns.usual_groupings if plan.by is None else plan.by)
        )
        self.adjust = list(map(columns.resolve, plan.adjust))
        self._tables: dict[str, pd.DataFrame] | None = None

    @cached_property
    def risk_design(self) -> design.Design | None:
        """None where there are no outcomes or no risks."""
        if self.cohort.outcomes is None or not self.models:
            return None
        return design.risk_design(self.cohort, self.models, self.by)

    @cached_property
    def score_design(self) -> design.Design | None:
        """None where there are no outcomes or no scores."""
        if self.cohort.outcomes is None or not self.cohort.scores:
            return None
        return design.score_design(self.cohort, self.by, self.adjust)

    @cached_property
    def risks(self) -> RiskValidation | None:
        """The risk models against the outcomes."""
        return RiskValidation(self.risk_design.study, self.settings) if self.risk_design else None

    @cached_property
    def scores(self) -> list[ScoreValidation]:
        """The scores against all cancers, then against each ER status."""
        return by_er_status(self.score_design.study, self.settings) if self.score_design else []

    @property
    def rolls(self) -> dict[str, Roll]:
        """Who is in the cohort, and who in each of its studies."""
        designs = {"risks": self.risk_design, "scores": self.score_design}
        return {"cohort": self.cohort.roll} | {k: d.roll for k, d in designs.items() if d}

    @property
    def notes(self) -> list[str]:
        """What a reader must know before the figures."""
        cohort = self.cohort
        notes = [SYNTHETIC_NOTICE] * cohort.synthetic + list(cohort.notes)
        if cohort.filters:
            notes.append(f"Filtered to {cohort.filters}.")
        if cohort.outcomes is None:
            notes.append(design.NO_OUTCOMES)
        return notes + self.models_left_out

    @property
    def models_left_out(self) -> list[str]:
        """A sentence on the models that assess too few women to be compared, if there are any."""
        wide = design.widely_assessed(self.cohort)
        left = [self.cohort.labels[m] for m in self.cohort.risks if m not in (*self.models, *wide)]
        if not left or self.cohort.outcomes is None:
            return []
        return [
            f"Not compared: {listing(left)}. Models are compared on the same women, and under "
            "half of the women have a risk from these. Choose the models to include them."
        ]

    def provenance(self) -> pd.DataFrame:
        """What it takes to repeat this analysis."""
        settings, headings = self.settings, self.cohort.table.headings
        codes = self.cohort.layout.codes
        facts = {
            "program": f"breast-risk {__version__}",
            "table": self.cohort.table.sheet.name,
            "synthetic": "yes" if self.cohort.synthetic else "no",
            "columns": "; ".join(f"{name}={its}" for name, its in headings.items() if its != name),
            "codes": "; ".join(
                f"{name}:{code}={value}" for name in codes for code, value in codes[name].items()
            ),
            "threshold": settings.threshold,
            "bootstrap": settings.replicates,
            "seed": settings.seed,
            "prevalence": settings.prevalence or "",
            "models": "; ".join(self.models),
            "by": "; ".join(self.by),
            "adjust": "; ".join(self.adjust),
            "rules": "; ".join(self.cohort.rules),
            "filters": self.cohort.filters,
            "notes": " ".join(self.notes),
        }
        return pd.DataFrame({"setting": list(facts), "value": list(map(str, facts.values()))})

    def tables(self, progress: Progress = silent) -> dict[str, pd.DataFrame]:
        """Every summary table by name. One that does not apply is empty."""
        if self._tables is None:
            if self.risks:
                self.risks.resampled(progress=part(progress, 0, 0.3))
            steps = [*self._account_steps(), *self._review_steps(), *self._outcome_steps()]
            names = *_SHARED_TABLES, *curves.KINDS, *_SCORE_TABLES, *(name for name, _ in steps)
            parts: dict[str, list[pd.DataFrame]] = {name: [] for name in names}
            for done, (name, compute) in enumerate(steps):
                progress(0.3 + 0.7 * done / len(steps), name.replace("_", " ").capitalize())
                parts[name].append(compute())
            self._tables = {name: stack(each) for name, each in parts.items()}
            self._tables |= metric_files(self._tables["metrics"])
            self._tables["concordance"] = parts["concordance"][0]
        return self._tables

    def _account_steps(self) -> Iterator[tuple[str, Callable[[], pd.DataFrame]]]:
        yield "settings", self.provenance
        for name, roll in self.rolls.items():
            yield "flow", partial(labelled, flow.flow(roll), of=name)
        yield "defaults", partial(flow.defaults, self.cohort)
        yield "refusals", partial(flow.refusals, self.cohort)

    def _review_steps(self) -> Iterator[tuple[str, Callable[[], pd.DataFrame]]]:
        cohort, threshold = self.cohort, self.settings.threshold
        by = [name for name in self.by if name not in TUMOURS]
        yield "table_one", partial(table_one, cohort, next(iter(by), None))
        yield "concordance", partial(concordance, cohort.included(cohort.risks), threshold)
        yield "over_threshold", partial(review.over_threshold_by_each, cohort, threshold, by)
        yield "risk_distribution", partial(review.risk_histograms, cohort)
        percentiles = partial(review.percentile_histogram, cohort)
        yield "percentile_distribution", percentiles if PRS in cohort.scores else pd.DataFrame
        yield "moved_by_score", partial(review.moved_by_score, cohort, threshold)
        yield "correlations", partial(correlations, cohort)

    def _outcome_steps(self) -> Iterator[tuple[str, Callable[[], pd.DataFrame]]]:
        if risks := self.risks:
            for name in _SHARED_TABLES:
                yield name, partial(getattr, risks, name)
            for kind in curves.KINDS:
                for group in risks.groups if kind in ("calibration", "roc") else risks.groups[:1]:
                    yield kind, partial(risks.curve, kind, group.name)
        for scores in self.scores:
            for name in (*_SHARED_TABLES, *_SCORE_TABLES):
                yield name, partial(getattr, scores, name)

    def row_tables(self) -> dict[str, pd.DataFrame]:
        """The tables that list single women, and so hold patient data."""
        cohort = self.cohort
        return {
            "women": cohort.results() if cohort.assessment else pd.DataFrame(),
            "problem_rows": flow.problem_rows(cohort, self.rolls),
            "unmatched": cohort.unmatched,
        }
