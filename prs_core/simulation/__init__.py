"""Seeded synthetic people, for examples, tests and benchmarks."""
