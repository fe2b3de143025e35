"""One exception family, named for the user's problem.

A message names the file, the row or field, and the fix. It is written for the person who
supplied the input and is never logged.
"""


class InputError(ValueError):
    """Something the user supplied cannot be used."""


class TooLargeError(InputError):
    """An input is past a stated limit."""


class TableError(InputError):
    """A CSV file or workbook cannot be read as the table it should be."""


class GenotypeError(InputError):
    """A genotype file is damaged, of an unknown layout, or fits no genome build."""


class WholeGenomeQuestionError(GenotypeError):
    """A VCF lists variants only, and the user has not said whether it is a whole genome."""


class ScoreError(InputError):
    """A scoring file or its reference cannot be used."""


class PedigreeError(InputError):
    """A family is impossible, or its file cannot be read."""


class VisitError(InputError):
    """A saved visit is damaged or comes from a newer release."""


class ClusterError(InputError):
    """The cluster that the user named cannot do the job."""


class UndefinedStatisticError(InputError):
    """The data cannot give the statistic that was asked for."""
