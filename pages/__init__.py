"""The dashboard: one script for each screen, and what they share in `common`."""
