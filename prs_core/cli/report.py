"""`breast-risk report`: a document from a saved visit."""

from pathlib import Path
from typing import Annotated

import typer

from prs_core.cli import common
from prs_core.errors import InputError


def run(
    visit: Annotated[Path, typer.Argument(metavar="VISIT.json", help="A saved visit.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="Ending in .pdf, .txt or .json."),
    ],
) -> None:
    """Make the PDF report, the chart note or FHIR RiskAssessments, by the output's ending."""
    from prs_core.reports.documents import DOCUMENTS
    from prs_core.visit.file import read_visit
    from prs_core.visit.results import assess_visit

    make = DOCUMENTS.get(output.suffix.lower())
    if make is None:
        raise InputError(
            f"{output.name} must end in .pdf (report), .txt (chart note) or .json (FHIR)."
        )
    common.keep_inputs(output, [visit])
    document = make(assess_visit(read_visit(visit)))
    with common.output_file(output) as stream:
        stream.write(document)
