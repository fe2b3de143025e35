"""A cohort's summary tables and main findings as a reader sees them, on screen and in reports."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from prs_core.validation.columns import column_label
from prs_core.validation.groups import group_label, level_of
from prs_core.validation.metrics import EVERYONE
from prs_core.wording import NO_NUMBER, counted, listing, percent, threshold_percent

Labels = Mapping[str, str]

RISK_METRICS = ("observed_expected", "auc", "tpr", "fpr")
SCORE_METRICS = ("auc", "or_per_sd", "or_per_iqr")
METRIC_NAMES = {
    "observed_expected": "O/E",
    "auc": "AUC",
    "tpr": "TPR",
    "fpr": "FPR",
    "brier": "Brier score",
    "auc_delong": "AUC, known outcomes (DeLong)",
    "observed_expected_formula": "O/E, interval by formula",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "or_per_sd": "OR per SD",
    "or_per_sd_crude": "OR per SD, unadjusted",
    "or_per_iqr": "OR per IQR",
    "or_top_quartile": "OR, top against bottom quartile",
    "hr_per_sd": "Hazard ratio per SD",
    "harrell_c": "Harrell's C",
    "auc_adjusted": "AUC, covariate-adjusted",
    "auc_hanley_mcneil": "AUC, Hanley-McNeil interval",
    "auc_time_dependent": "AUC at 5 years, weighted for censoring",
    "odds_ratio_slope": "O/E odds-ratio slope",
    "liability_r2": "Liability-scale R²",
}
_PROPORTIONS = {
    *("tpr", "fpr", "liability_r2", "share", "mean_risk", "share_moved", "discordance"),
    *("i_squared", "cases_up", "cases_down", "controls_up", "controls_down"),
}
_HEADINGS = {
    **METRIC_NAMES,
    "n": "Women",
    "p": "p",
    "p_bonferroni": "p, Bonferroni",
    "p_heterogeneity": "p, heterogeneity",
    "q": "Q",
    "i_squared": "I²",
    "nri": "NRI",
    "high": "At or above",
    "model_a": "Model A",
    "model_b": "Model B",
    "only_a_high": "Only A high",
    "only_b_high": "Only B high",
    "difference": "AUC difference",
}
_WORDS = {"hosmer_lemeshow": "Hosmer-Lemeshow", "tail": "Tail test", "delong": "DeLong"}


def metric_name(metric: str) -> str:
    """What a metric is called."""
    if metric.startswith("auc_within_"):
        return f"AUC within groups of {column_label(metric.removeprefix('auc_within_')).lower()}"
    return METRIC_NAMES.get(metric, metric)


def _format(name: str) -> Callable[[float], str]:
    if name in _PROPORTIONS:
        return percent
    if name == "p" or name.startswith("p_"):
        return lambda p: "<0.001" if p < 0.001 else f"{p:.3f}"
    fine = name.startswith(("auc", "harrell")) or name in ("difference", "spearman", "nri")
    decimals = 5 if name == "brier" else 3 if fine else 2
    return lambda value: f"{value:z.{decimals}f}".replace("-", "−")


def with_interval(name: str, value: float, low: float, high: float) -> str:
    """A figure of the kind `name` with its interval: "1.04 (0.99 to 1.08)"."""
    if pd.isna(value):
        return NO_NUMBER
    shown = _format(name)
    return shown(value) if pd.isna(low) else f"{shown(value)} ({shown(low)} to {shown(high)})"


def _estimates(metrics: pd.DataFrame) -> list[str]:
    figures = metrics[["metric", "estimate", "low", "high"]].itertuples(index=False)
    return [with_interval(*row) for row in figures]


def readable(table: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """Any summary table as text: names for keys, and `low` and `high` joined to their figure."""
    shown: dict[str, list[str]] = {}
    names = list(table.columns)
    for place, name in enumerate(names):
        column = table[name]
        if ("low" in names and name in ("low", "high")) or (name == "note" and not column.any()):
            continue
        if name == "estimate":
            cells = _estimates(table)
        elif name == "note" and "cases" in names:  # whose column gives the number
            cells = [note.split(" (")[0] if note.startswith("Few") else note for note in column]
        elif names[place + 1 : place + 2] == ["low"]:
            cells = [with_interval(name, *row) for row in table[[name, "low", "high"]].to_numpy()]
        else:
            cells = [_cell(name, value, labels) for value in column.tolist()]
        shown[_HEADINGS.get(name, name.replace("_", " ").capitalize())] = cells
    return pd.DataFrame(shown)


def _cell(name: str, value: object, labels: Labels) -> str:
    if isinstance(value, float):
        return NO_NUMBER if pd.isna(value) else _format(name)(value)
    if isinstance(value, int):
        return f"{value:,}"
    text = str(value)
    if name == "metric":
        return metric_name(text)
    if name in ("test", "method"):
        return _WORDS.get(text, text.capitalize())
    if name in ("field", "factor", "across"):
        return labels.get(text) or column_label(text)
    is_group = name in ("group", "within", "first", "second")
    return labels.get(text) or (group_label(text) if is_group else text)


def side_by_side(metrics: pd.DataFrame, names: Sequence[str], labels: Labels) -> pd.DataFrame:
    """A row for each group and model, with a column for each of the metrics named."""
    by_model: dict[tuple[str, str], list[Any]] = {}
    for row in metrics.itertuples(index=False):
        if row.metric in names:
            by_model.setdefault((row.group, row.model), []).append(row)
    several = len({group for group, _ in by_model}) > 1
    rows = []
    for (group, model), own in by_model.items():
        texts = {r.metric: with_interval(r.metric, r.estimate, r.low, r.high) for r in own}
        size = {"Women": f"{own[0].n:,}", "Cases": f"{own[0].cases:,}"}
        rows.append(
            ({"Group": group_label(group)} if several else {})
            | {"Model": labels[model]}
            | (size if several else {})
            | {metric_name(name): texts.get(name, NO_NUMBER) for name in names}
            | {"Note": " ".join(dict.fromkeys(r.note for r in own if r.note))}
        )
    table = pd.DataFrame(rows)
    return table.loc[:, ~table.isin(["", NO_NUMBER]).all()]


def in_grouping(metrics: pd.DataFrame, grouping: str, within: str = EVERYONE) -> pd.DataFrame:
    """The rows for the groups of one column, each with the `label` that a forest plot needs."""
    prefix = "" if within == EVERYONE else f"{within}, "
    rows = metrics[metrics["group"].str.startswith(f"{prefix}{grouping}=")]
    groups = rows["group"].str.removeprefix(prefix)
    named = zip(groups, rows["cases"], strict=True)
    labels = [f"{level_of(group)} ({counted(cases, 'case')})" for group, cases in named]
    return rows.assign(group=groups, label=labels)


def _of_everyone(metrics: pd.DataFrame, metric: str, group: str = EVERYONE) -> pd.DataFrame:
    wanted = (metrics["group"].to_numpy() == group) & (metrics["metric"].to_numpy() == metric)
    return metrics[wanted & metrics["estimate"].notna().to_numpy()]


def _said(row: pd.Series) -> str:
    return with_interval(row["metric"], row["estimate"], row["low"], row["high"])


def review_finding(
    over: pd.DataFrame, pairs: pd.DataFrame, threshold: float, labels: Labels
) -> str:
    """How many women are over the threshold, and how far the models disagree on who they are."""
    shares = over[over["group"] == EVERYONE].dropna(subset="share").sort_values("share")
    if shares.empty:
        return "No woman here has a 5-year risk."
    ends = [
        f"{percent(row.share)} by {labels[row.model]}" for row in shares.iloc[[0, -1]].itertuples()
    ]
    span = ends[0] if len(shares) == 1 else f"from {ends[0]} to {ends[1]}"
    finding = f"Women with a 5-year risk of {threshold_percent(threshold)} or more: {span}."
    if pairs["discordance"].notna().any():
        worst = pairs.loc[pairs["discordance"].idxmax()]
        finding += (
            f" {labels[worst['model_a']]} and {labels[worst['model_b']]} disagree"
            f"{' most,' if len(pairs) > 1 else ''} on {percent(worst['discordance'])} of women."
        )
    return finding


def risk_finding(metrics: pd.DataFrame, labels: Labels) -> str:
    """Which model ranks women best, and which predict too few or too many cancers."""
    areas = _of_everyone(metrics, "auc")
    if areas.empty:
        return f"The models cannot be judged. {metrics['note'].iloc[0].removeprefix('Undefined. ')}"
    best = areas.loc[areas["estimate"].idxmax()]
    sentences = [
        f"In {counted(best['n'], 'woman', 'women')} with {counted(best['cases'], 'case')}, "
        f"{labels[best['model']]} has {'the highest' if len(areas) > 1 else 'an'} AUC"
        f"{',' if len(areas) > 1 else ' of'} {_said(best)}."
    ]
    ratios = _of_everyone(metrics, "observed_expected").dropna(subset="low")
    for off, what in ((ratios["low"] > 1, "few"), (ratios["high"] < 1, "many")):
        if off.any():
            names = listing(labels[model] for model in ratios["model"][off])
            sentences.append(f"{names} predict{'s' * int(off.sum() == 1)} too {what} cancers.")
    if len(ratios) and len(sentences) == 1:
        sentences.append("No O/E differs clearly from 1.")
    return " ".join(filter(None, [*sentences, best["note"]]))


def comparison_finding(tests: pd.DataFrame) -> str:
    """How many of a family of paired tests stand after Bonferroni's correction."""
    tested = tests["p_bonferroni"].dropna()
    if tested.empty:
        return "No pair can be tested."
    differing = int((tested < 0.05).sum())
    return (
        f"{differing or 'None'} of {counted(len(tested), 'pair')} "
        f"differ{'s' * (differing < 2)} at the 5% level, after Bonferroni's correction."
    )


def score_finding(metrics: pd.DataFrame, labels: Labels) -> str:
    """The strongest score's odds ratio per SD and its AUC, from one `ScoreValidation`."""
    group = metrics["group"].iloc[0]
    ratios = _of_everyone(metrics, "or_per_sd", group)
    if ratios.empty:
        reason = metrics[metrics["metric"] == "or_per_sd"]["note"].iloc[0]
        return f"No odds ratio can be given. {reason.removeprefix('Undefined. ')}"
    best = ratios.loc[ratios["estimate"].idxmax()]
    area = _of_everyone(metrics, "auc", group).set_index("model").loc[best["model"]]
    return (
        f"In {counted(best['cases'], 'case')} and {counted(best['n'] - best['cases'], 'control')}, "
        f"{labels[best['model']]} has {'the highest' if len(ratios) > 1 else 'an'} odds ratio per "
        f"SD{',' if len(ratios) > 1 else ' of'} {_said(best)}{',' * (len(ratios) > 1)} and an AUC "
        f"of {_said(area)}. {best['note']}"
    ).strip()


def reading_guide(threshold: float) -> str:
    """What the four main metrics mean."""
    return (
        "O/E is observed over expected cancers: above 1, the model predicts too few. AUC is the "
        "chance that a case has a higher risk than a control. TPR and FPR are the shares of cases "
        f"and of controls at or above {threshold_percent(threshold)}. Intervals are 95%."
    )
