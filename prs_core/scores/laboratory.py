"""A PRS313 that a laboratory has already standardised."""

from collections.abc import Sequence

import numpy as np

from prs_core.arrays import Floats
from prs_core.scores.polygenic import NO_SCORE, Polygenic
from prs_core.scores.published import ANCESTRIES, log_or_per_sd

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
