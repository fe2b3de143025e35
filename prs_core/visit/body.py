"""Her height and body mass index, from the height and weight that a chart holds."""

from prs_core.errors import VisitError

_CM_PER_INCH = 2.54
_KG_PER_POUND = 0.45359237


def from_metric(height_cm: float | None, weight_kg: float | None) -> dict[str, float]:
    """Answers for her history, which checks their ranges. Without a weight, her height alone."""
    if height_cm is None or not 1 <= height_cm < 1000:
        raise VisitError("Give her height.")
    answers = {"height_cm": round(height_cm, 1)}
    if weight_kg is not None:
        answers["bmi"] = round(weight_kg / (height_cm / 100) ** 2, 1)
    return answers


def from_us_units(
    feet: float | None, inches: float | None, pounds: float | None
) -> dict[str, float]:
    """As `from_metric`. Her height may be given wholly in inches."""
    if feet is not None and not feet.is_integer():  # 5.4 is as likely 5 feet 4 as 5.4 feet
        raise VisitError("Give whole feet, and the rest in inches.")
    height_cm = ((feet or 0) * 12 + (inches or 0)) * _CM_PER_INCH
    return from_metric(height_cm, None if pounds is None else pounds * _KG_PER_POUND)
