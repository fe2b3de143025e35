"""A polygenic result in words, for screens and reports."""

import math
from collections.abc import Iterable

from prs_core.scores.builtin import CARDS
from prs_core.scores.person import PersonGenetics
from prs_core.scores.published import (
    ANCESTRIES,
    AUTO,
    COMPONENTS,
    MAINLY,
    NOISE,
    reference_rows,
)
from prs_core.scores.report import FATES, build_text, proxy_note
from prs_core.scores.score import OUTCOMES
from prs_core.wording import listing, percentile_text

RESEARCH = "This is a research score, trained on a user's own study. It is not validated."
NOT_A_GENE_TEST = "The score does not test BRCA1, BRCA2 or any other high-risk gene."
_NEARLY_ALL = 0.9995


def mix_text(shares: Iterable[float]) -> str:
    """Shares in the order of `COMPONENTS`, as "62% European, 30% African". Traces are left out."""
    ranked = sorted(zip(shares, COMPONENTS.values(), strict=True), reverse=True)
    return ", ".join(f"{share:.0%} {name}" for share, name in ranked if share >= NOISE)


def rank_sentence(genetics: PersonGenetics) -> str:
    """Her rank in words that cannot be taken for a risk, or why she has none."""
    percentile = genetics.shown.percentile
    if percentile is None:
        return genetics.shown.reason
    group = genetics.reference_group
    if percentile < 1:
        return f"Her score is lower than that of 99 in 100 {group}. This is a rank, not a risk."
    rank = min(round(percentile), 99)
    return (
        f"Her score is higher than that of {rank} in 100 {group}. "
        f"This is a rank, not a {rank}% chance of cancer."
    )


def range_text(genetics: PersonGenetics) -> str:
    """The 95% range of her percentile; empty if the file has all the score, or she has none."""
    span = genetics.shown.percentile_range
    if span is None or genetics.shown.coverage > _NEARLY_ALL:
        return ""
    return " to ".join(map(percentile_text, span))


def _groups(genetics: PersonGenetics) -> list[str]:
    """The keys of `ANCESTRIES` whose figures her placement rests on, beyond traces."""
    if genetics.ancestry != AUTO:
        return [genetics.ancestry]
    shares = [(genetics.shares or {}).get(key, 0) for key in COMPONENTS]
    return [code for code, share in zip(ANCESTRIES, shares, strict=True) if share >= NOISE]


def ancestry_warning(genetics: PersonGenetics) -> str:
    """Where the counselor's choice is at odds with the genotypes; otherwise empty."""
    if genetics.ancestry == AUTO or genetics.shares is None:
        return ""
    shares = [genetics.shares[key] for key in COMPONENTS]
    chosen = shares[list(ANCESTRIES).index(genetics.ancestry)]
    if chosen >= (NOISE if genetics.ancestry == "AMR" else MAINLY - 0.2):
        return ""
    return (
        f"She is compared with {genetics.reference_group}, but her genotypes suggest "
        f"{mix_text(shares)}. The wrong group can move her percentile a long way."
    )


def _reference_text(genetics: PersonGenetics) -> str:
    group = genetics.reference_group[0].upper() + genetics.reference_group[1:]
    if genetics.reading is None:
        return f"{group}, as standardised by the laboratory"
    how = "chosen by the counselor"
    if genetics.ancestry == AUTO and genetics.shares:
        how = f"estimated from her genotypes ({mix_text(genetics.shares[k] for k in COMPONENTS)})"
    if genetics.score.name not in CARDS:
        return f"{group}, {how}; mean and SD as stated for this score"
    rows = reference_rows(genetics.score.name)
    published = all(
        rows[code]["basis"] == "published" for code in _groups(genetics) if code in rows
    )
    return f"{group}, {how}; {'published' if published else 'derived, not published,'} mean and SD"


def _effect_text(genetics: PersonGenetics, log_or: float) -> str:
    rows = reference_rows(genetics.score.name)
    studies = [
        f"{ANCESTRIES[code]} AUC {float(rows[code]['auc']):.2f}, {rows[code]['study']}"
        for code in _groups(genetics)
        if code in rows and rows[code]["auc"]
    ]
    return f"Odds ratio {math.exp(log_or):.2f}" + (f" ({'; '.join(studies)})" if studies else "")


def score_facts(genetics: PersonGenetics) -> list[tuple[str, str]]:
    """The polygenic block of a report, as labels with their values."""
    card, reading, placement = genetics.score, genetics.reading, genetics.shown
    disease = "" if card.outcome == "overall" else f"{OUTCOMES[card.outcome]} "
    facts = [
        ("Score", card.label + (f" ({card.citation})" if card.citation else "")),
        ("Outcome", f"{disease}breast cancer" if disease else "Breast cancer"),
    ]
    if reading is None:
        facts.append(("Source", "Reported by a laboratory"))
    else:
        fates = listing(f"{count:,} {FATES.get(f, f)}" for f, count in reading.fates.items())
        facts += [
            (
                "Source",
                f"{reading.format}, {build_text(reading.build)}, sample {reading.sample_id}",
            ),
            ("Variants", f"{card.variants:,}: {fates}"),
            ("Coverage", f"{placement.coverage:.0%} of the score's variance"),
        ]
    if placement.raw_score is not None:
        facts.append(("Raw score", f"{placement.raw_score:.3f}"))
    if placement.z is not None and placement.percentile is not None:
        span = range_text(genetics)
        rank = percentile_text(placement.percentile)
        facts += [
            ("Standardised score", f"z = {placement.z:.2f}"),
            ("Percentile", rank + (f" (95% range from missing variants: {span})" if span else "")),
            ("Reference group", _reference_text(genetics)),
        ]
    if placement.log_or is not None:
        facts.append(("Effect per SD", _effect_text(genetics, placement.log_or)))
    return facts + [("Note", note) for note in cautions(genetics)]


def cautions(genetics: PersonGenetics) -> list[str]:
    """What must be read with her result."""
    reading = genetics.reading
    notes = [
        RESEARCH if genetics.score.research else "",
        genetics.shown.reason,
        ancestry_warning(genetics),
        *(reading.notes if reading else ()),
        proxy_note(reading.proxy_table) if reading and reading.proxy_table else "",
        *genetics.score.notes,
        NOT_A_GENE_TEST,
    ]
    return [note for note in notes if note]
