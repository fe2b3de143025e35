import math

import pytest

from prs_core.wording import percent, percentile_text


@pytest.mark.parametrize(
    ("percentile", "text"),
    [
        *((0.99, "below the 1st"), (1, "1st"), (2, "2nd"), (11, "11th"), (13, "13th")),
        *((23, "23rd"), (99, "99th"), (99.01, "above the 99th")),
    ],
)
def test_a_percentile_is_capped_in_the_tails(percentile, text):
    assert percentile_text(percentile) == text


@pytest.mark.parametrize("risk", [None, math.nan])
def test_no_risk_is_not_shown_as_a_number(risk):
    assert percent(risk) == "–"
