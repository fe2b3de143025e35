"""PRS313 (Mavaddat 2019) and PRS77 (Mavaddat 2015)."""

from functools import cache

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.genotypes.landmarks import columns, prs313_sites, table_sites
from prs_core.scores.published import ANCESTRIES, COMPONENTS, log_or_per_sd, reference_rows
from prs_core.scores.score import Outcome, Reference, Score, ScoreCard

PRS313_NAMES = {"overall": "prs313", "er_pos": "prs313-er-pos", "er_neg": "prs313-er-neg"}
_MAVADDAT_2019 = "Mavaddat et al., Am J Hum Genet 2019;104:21"
CARDS = {
    card.name: card
    for card in (
        ScoreCard("prs313", "PRS313", _MAVADDAT_2019, 313),
        ScoreCard("prs313-er-pos", "PRS313, ER-positive", _MAVADDAT_2019, 313, "er_pos"),
        ScoreCard("prs313-er-neg", "PRS313, ER-negative", _MAVADDAT_2019, 313, "er_neg"),
        ScoreCard("prs77", "PRS77", "Mavaddat et al., J Natl Cancer Inst 2015;107:djv036", 77),
    )
}


@cache
def numbers(table: str, column: str) -> Floats:
    """A column of a shipped table. It is shared by all callers: do not change it."""
    return np.array(columns(table)[column], dtype=np.float64)


def unreliable_in_sequencing() -> Integers:
    """PRS313's sites that sequencing tends to call as reference, whatever the truth."""
    return np.flatnonzero(numbers("scores/prs313", "unreliable_in_sequencing"))


def _outcome(name: str, table: str, outcome: str) -> Outcome:
    weights, rows = numbers(table, f"beta_{outcome}"), reference_rows(name)

    def reference(ancestry: str, column: str) -> Reference:
        # The frequencies that fill missing variants also give the mean, so the two agree.
        f = numbers(table, column)
        sd, log_or = float(rows[ancestry]["sd"]), log_or_per_sd(name, ancestry)
        return Reference(f, ancestry, float(2 * f @ weights), sd, log_or)

    named = {ancestry: reference(ancestry, f"eaf_{ancestry}") for ancestry in rows}
    if len(named) < len(ANCESTRIES):
        return Outcome(weights, named["EUR"], named)
    components = tuple(
        named["EUR"] if ancestry == "EUR" else reference(ancestry, f"component_{component}")
        for ancestry, component in zip(ANCESTRIES, COMPONENTS, strict=True)
    )
    return Outcome(weights, named["EUR"], named, components)


@cache
def built_in(name: str) -> Score:
    """A score by its key in `CARDS`. Each PRS313 carries all three sets of weights."""
    if name == "prs77":
        sites = table_sites(columns("scores/prs77"), "effect_allele")
        return Score(CARDS[name], sites, {"overall": _outcome(name, "scores/prs77", "overall")})
    outcomes = {key: _outcome(each, "scores/prs313", key) for key, each in PRS313_NAMES.items()}
    return Score(CARDS[name], prs313_sites(), outcomes)
