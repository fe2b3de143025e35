"""`breast-risk assess`: every woman of a table under every model."""

from pathlib import Path
from typing import Annotated

import typer

from prs_core.cli import common


def run(
    patients: Annotated[Path, typer.Argument(metavar="PATIENTS", help="A CSV file or workbook.")],
    output: common.CsvOutput = None,
) -> None:
    """Give each woman's 5-year, 10-year and to-80 risk under each model, as proportions."""
    from prs_core.assessment.cohort import assess_cohort
    from prs_core.models.women import Women
    from prs_core.tables import write_csv
    from prs_core.tables.patients import read_patients

    table = read_patients(patients)
    with common.output_file(output) as stream:
        write_csv(assess_cohort(Women.from_table(table)).frame(table.sheet.cells), stream)
