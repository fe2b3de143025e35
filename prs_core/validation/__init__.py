"""Cohort statistics: reviewing risks, and testing risks and scores against outcomes."""
