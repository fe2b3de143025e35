"""Women and models together: risks, reasons, verdicts, guideline rules and concordance."""

THRESHOLD = 0.0167
"""The 5-year risk at which McCarthy 2021 compares models."""
