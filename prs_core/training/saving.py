"""A trained score as a file: PGS Catalog format if it is additive, otherwise JSON."""

import numpy as np
import pandas as pd

from prs_core import __version__
from prs_core.models.prs import LARGEST_OR
from prs_core.scores.published import ANCESTRIES
from prs_core.scores.saved import FORMAT, VERSION, SavedScore, SavedVariant
from prs_core.sources import Upload
from prs_core.training.evaluation import Trained
from prs_core.training.models import Additive
from prs_core.training.people import SETS, VALIDATION
from prs_core.training.result import Training
from prs_core.training.settings import OUTCOME_LABELS, OVERALL
from prs_core.validation.estimate import Estimate
from prs_core.wording import counted, listing

_LARGEST_ODDS_RATIO = 10


def score_file(training: Training, score: Trained) -> Upload:
    """The main entry's file is `score`; the others carry their entry's name."""
    stem = "score" if score.name == training.main else f"score_{score.name}"
    stem += "" if score.outcome == OVERALL else f"_{score.outcome}"
    header, sites = _header(training, score), _sites(training, score)
    if isinstance(score.model, Additive):
        return Upload(f"{stem}.txt", _catalog_text(header, sites, score.model).encode())
    variants = [
        SavedVariant(**site, importance=importance)
        for site, importance in zip(sites.to_dict("records"), score.importance, strict=True)
    ]
    saved = SavedScore(
        format=FORMAT, version=VERSION, header=header, variants=variants, model=score.model.function
    )
    return Upload(f"{stem}.json", saved.model_dump_json().encode() + b"\n")


def score_label(training: Training, score: Trained) -> str:
    """Its name as the patient and cohort pages show it."""
    subtype = "" if score.outcome == OVERALL else f", {OUTCOME_LABELS[score.outcome]}"
    source = ", synthetic data" if training.synthetic else ""
    return f"{score.name} ({counted(len(score.model.rows), 'variant')}{subtype}{source})"


def card(training: Training, score: Trained) -> list[str]:
    """How and on whom the score was built, and how it did."""
    sizes = training.set_sizes
    sets = "; ".join(
        f"{name} {sizes['cases'][name]:,} and {sizes['controls'][name]:,}" for name in SETS
    )
    setting = f" Setting: {score.model.setting}." if score.model.setting else ""
    ancestry = ANCESTRIES[training.ancestry] if training.ancestry else "unstated"
    estimated = " (estimated)" if training.ancestry and training.settings.ancestry == "auto" else ""
    lines = [
        f"Method: {score.description}{setting}",
        f"Outcome: {OUTCOME_LABELS[score.outcome]}. Cases and controls in the study: {sets}.",
        f"Covariates: {listing(training.covariates) or 'none'}.",
        f"Reference: the {sizes['controls'][VALIDATION]:,} validation controls, of {ancestry} "
        f"ancestry{estimated}.",
        f"In the test people: AUC {interval(score.auc, 3)}; odds ratio per SD of the reference "
        f"{interval(score.odds_ratio, 2)}.",
        f"Built by breast-risk {__version__} with seed {training.settings.seed}. A research score, "
        "not validated in any other study.",
    ]
    if reason := no_risk_reason(score):
        lines.insert(-1, reason)
    elif score.odds_ratio.value > LARGEST_OR:
        lines.insert(-1, f"It gives no absolute risk: the models take odds ratios to {LARGEST_OR}.")
    if training.synthetic:
        lines.insert(0, "Trained on synthetic data: it says nothing of any real woman's risk.")
    return [" ".join(line.split()) for line in lines]


def no_risk_reason(score: Trained) -> str:
    """Why its odds ratio must not turn it into an absolute risk; empty if it may."""
    if score.odds_ratio.value > _LARGEST_ODDS_RATIO:
        return (
            "An odds ratio this large points to a flaw in the data, so it gives no absolute risk."
        )
    if not score.odds_ratio.low > 1:
        return "The test people show no clear association, so it gives no absolute risk."
    return ""


def interval(estimate: Estimate, decimals: int) -> str:
    """Such as "0.761 (0.714 to 0.808)"."""
    if np.isnan(estimate.value):
        return "undefined"
    value, low, high = (
        f"{each:.{decimals}f}" for each in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} ({low} to {high})"


def _header(training: Training, score: Trained) -> dict[str, str]:
    subtype = "" if score.outcome == OVERALL else f"{OUTCOME_LABELS[score.outcome]} "
    header = {
        "format_version": "2.0",
        "pgs_id": "NR",
        "pgs_name": score_label(training, score),
        "trait_reported": f"{subtype}breast cancer" if subtype else "Breast cancer",
        "genome_build": training.build or "NR",
        "variants_number": str(len(score.model.rows)),
        "weight_type": "beta",
        "research_score": "true",
        "outcome": score.outcome,
        "reference_mean": repr(score.mean),
        "reference_sd": repr(score.sd),
        "reference_ancestry": training.ancestry,
        "odds_ratio_per_sd": None if no_risk_reason(score) else repr(score.odds_ratio.value),
        "auc": None if np.isnan(score.auc.value) else repr(score.auc.value),
        "card": "\n".join(card(training, score)),
    }
    return {key: value for key, value in header.items() if value}


def _sites(training: Training, score: Trained) -> pd.DataFrame:
    table = training.variants.table.iloc[score.model.rows]
    placed = table["pos"] > 0
    return pd.DataFrame(
        {
            "id": table["id"].where(table["id"] != ".", ""),
            "chromosome": table["chrom"].where(placed, ""),
            "position": table["pos"],
            "effect_allele": table["counted_allele"],
            "other_allele": table["other_allele"],
            "frequency": score.frequencies,
        }
    )


def _catalog_text(header: dict[str, str], sites: pd.DataFrame, model: Additive) -> str:
    lines = ["###PGS CATALOG SCORING FILE"]
    lines += [f"#{key}={line}" for key, value in header.items() for line in value.split("\n")]
    rows = pd.DataFrame(
        {
            "rsID": sites["id"],
            "chr_name": sites["chromosome"],
            "chr_position": sites["position"].astype(str).where(sites["position"] > 0, ""),
            "effect_allele": sites["effect_allele"],
            "other_allele": sites["other_allele"],
            "effect_weight": model.weights,
            "allelefrequency_effect": sites["frequency"],
        }
    )
    return "\n".join([*lines, rows.to_csv(sep="\t", index=False, lineterminator="\n")])
