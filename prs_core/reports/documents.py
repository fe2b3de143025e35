"""The documents of a visit, by the ending of their files."""

from collections.abc import Callable

from prs_core.reports.fhir import fhir_bundle
from prs_core.reports.note import chart_note
from prs_core.visit.results import VisitResults


def _pdf(results: VisitResults) -> bytes:
    from prs_core.reports.pdf import pdf_report

    return pdf_report(results)


DOCUMENTS: dict[str, Callable[[VisitResults], bytes]] = {
    ".pdf": _pdf,
    ".txt": lambda results: chart_note(results).encode(),
    ".json": fhir_bundle,
}
