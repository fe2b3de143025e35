"""Timings taken side by side with other programs. Run them with `make bench`."""
