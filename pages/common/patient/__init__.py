"""The open visit's inputs and results, for the patient screens."""
