"""What the cohort, review and validation screens are built from."""
