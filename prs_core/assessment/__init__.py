"""Women and models together: risks, reasons, verdicts, guideline rules and concordance."""
