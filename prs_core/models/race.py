"""Which group of each model's tables a woman's reported race and ethnicity selects."""

from typing import NamedTuple


class Groups(NamedTuple):
    """One race's group in Gail, in BCSC and in the population rates."""

    gail: str
    bcsc: str
    population: str


UNKNOWN = Groups("native_american_or_unknown", "white", "us_all")

GROUPS = {
    "white": Groups("white", "white", "us_nh_white"),
    "black": Groups("black", "black", "us_nh_black"),
    "hispanic_us_born": Groups("hispanic_us_born", "hispanic", "us_hispanic"),
    "hispanic_foreign_born": Groups("hispanic_foreign_born", "hispanic", "us_hispanic"),
    # Gail has no pooled Hispanic or Asian model, so these two are our own choice.
    "hispanic": Groups("hispanic_us_born", "hispanic", "us_hispanic"),
    "asian": Groups("other_asian", "asian", "us_nh_api"),
    "chinese": Groups("chinese", "asian", "us_nh_api"),
    "japanese": Groups("japanese", "asian", "us_nh_api"),
    "filipino": Groups("filipino", "asian", "us_nh_api"),
    "other_asian": Groups("other_asian", "asian", "us_nh_api"),
    "hawaiian": Groups("hawaiian", "asian", "us_nh_api"),
    "other_pacific_islander": Groups("other_pacific_islander", "asian", "us_nh_api"),
    "native_american": Groups("native_american_or_unknown", "native_american", "us_nh_aian"),
    "other": UNKNOWN,
    "native_american_or_unknown": UNKNOWN,
}

UNSPECIFIC = ("other", "native_american_or_unknown")
"""Answers for which no model has a table of its own."""
