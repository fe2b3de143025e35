"""The parts of the score lab's screen."""
