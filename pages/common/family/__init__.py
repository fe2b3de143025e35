"""The parts of the family screen."""
