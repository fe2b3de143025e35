"""A PRS313 that a laboratory has already standardised."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from prs_core.arrays import Floats
from prs_core.errors import ScoreError
from prs_core.scores.builtin import CARDS
from prs_core.scores.person import PersonGenetics, Placement
from prs_core.scores.polygenic import NO_SCORE, Polygenic
from prs_core.scores.published import ANCESTRIES, log_or_per_sd
from prs_core.scores.score import ancestry_code

Z_LIMIT = 6
NO_ANCESTRY = (
    "The laboratory's score needs the ancestry that it was standardised for (prs_ancestry)."
)


def laboratory_scores(z: Floats, ancestry: Sequence[str | None]) -> Polygenic:
    """One entry per woman, from the patients table's `prs_z` (NaN if none) and `prs_ancestry`.

    `ancestry` holds keys of `ANCESTRIES`, and may be a pandas Categorical. A z without its
    ancestry gives no risk, because the effect of one SD depends on it.
    """
    import pandas as pd

    codes = pd.Index(list(ANCESTRIES)).get_indexer(pd.Index(ancestry))
    log_or = np.array([*(log_or_per_sd("prs313", key) for key in ANCESTRIES), np.nan])[codes]
    given = np.isfinite(z)
    usable = given & (codes >= 0)
    reasons = np.array([NO_SCORE, NO_ANCESTRY, ""], dtype=object)
    return Polygenic(
        z=np.where(usable, z, np.nan),
        coverage=np.where(usable, 1.0, np.nan),
        log_or=np.where(usable, log_or, np.nan),
        reason=reasons[given.astype(np.int8) + usable],
    )


def laboratory_genetics(
    ancestry: str, *, z: float | None = None, percentile: float | None = None, is_hers: bool
) -> PersonGenetics:
    """One patient's PRS313 as a z-score or a percentile (0 to 100), standardised for `ancestry`.

    It is used only if that ancestry is hers: among other women its rank would be wrong.
    """
    if (z is None) == (percentile is None):
        raise ScoreError("Give the laboratory's z-score or its percentile, not both.")
    if percentile is not None:
        if not 0 < percentile < 100:
            raise ScoreError("A percentile lies between 0 and 100, the ends excluded.")
        z = NormalDist().inv_cdf(percentile / 100)
    if z is None or not abs(z) <= Z_LIMIT:
        raise ScoreError(f"A z-score lies between −{Z_LIMIT} and {Z_LIMIT}. Is this a percentile?")
    code = ancestry_code(ancestry)
    placement = Placement("overall", code, None, 1.0, float(z), log_or_per_sd("prs313", code))
    if not is_hers:
        reason = (
            f"The laboratory's score is not used: it was standardised for {ANCESTRIES[code]} "
            "ancestry, which is not hers. Ask for one that is, or load her genotypes."
        )
        placement = Placement("overall", code, None, 1.0, None, None, reason)
    return PersonGenetics(CARDS["prs313"], None, None, code, (placement,))
