"""The PDF, the chart note and FHIR carry the numbers of the one result object."""

import io
import json
from dataclasses import replace

import pypdf
import pytest
from fhir.resources.R4B.bundle import Bundle

from prs_core.pedigree import editing
from prs_core.reports.documents import DOCUMENTS
from prs_core.visit import Visit
from prs_core.visit.results import assess_visit
from prs_core.wording import per_thousand, percent
from tests.visit.visits import AWKWARD_LABELS, COMPLETE, VISITS, example, pdf_pages


@pytest.fixture(scope="module", params=VISITS)
def results(request):
    return assess_visit(VISITS[request.param]())


def numbers(results):
    return [
        percent(risk.value, beside=[results.visit.threshold] * (horizon == "5y"))
        for result in results.assessment.numbered
        for horizon, risk in result.risks.items()
    ]


def test_pdf(results):
    data = DOCUMENTS[".pdf"](results)
    first, *rest = pages = pdf_pages(data)
    assert all(f"Page {n + 1} of {len(pages)}" in page for n, page in enumerate(pages))
    assert all(results.visit.assessed_on.isoformat() in page for page in pages)
    assert "For the clinician" in rest[0], "the patient's part is one page"
    assert all(number in rest[0] for number in numbers(results))
    if shown := results.explained:
        assert f"about {per_thousand(shown.risks['5y'].value)} will develop" in first
    else:
        assert "does not mean that your risk is low" in first
    for result in results.assessment.results.values():
        assert result.card.label in " ".join(rest) or "Every model" in rest[0]
    assert not any(page.images for page in pypdf.PdfReader(io.BytesIO(data)).pages)


def test_chart_note(results):
    note = DOCUMENTS[".txt"](results).decode("ascii")
    assert all(number in note for number in numbers(results))
    assert len(note.splitlines()) <= 20
    assert not any(word in note.lower() for word in ("discussed", " decided", "low risk", "normal"))


def test_fhir(results):
    bundle = json.loads(DOCUMENTS[".json"](results))
    Bundle.model_validate(bundle)
    resources = [entry["resource"] for entry in bundle["entry"]]
    assert {resource["status"] for resource in resources} == {"preliminary"}
    predictions = [each for resource in resources for each in resource.get("prediction", [])]
    risks = [risk for result in results.assessment.numbered for risk in result.risks.values()]
    for prediction, risk, number in zip(predictions, risks, numbers(results), strict=True):
        assert prediction["probabilityDecimal"] == pytest.approx(100 * risk.value, abs=1e-6)
        assert prediction["whenRange"]["high"]["value"] == risk.to_age
        assert prediction["rationale"].startswith(number)


def test_every_document_marks_the_models_that_are_our_own():
    results, mark = assess_visit(example("models-disagree")), "Assembled for this program"
    assert mark in pdf_pages(DOCUMENTS[".pdf"](results))[1]
    assert mark in DOCUMENTS[".txt"](results).decode()
    resources = [entry["resource"] for entry in json.loads(DOCUMENTS[".json"](results))["entry"]]
    marked = [each["method"]["text"] for each in resources if mark in str(each["note"])]
    assert marked == ["BCSC-style", "Gail + PRS", "BCSC-style + PRS", "iCARE-Lit + PRS"]


def test_unknowns_are_marked():
    results = assess_visit(Visit(history=COMPLETE | {"menarche_age": None}))
    assert "Age at first period Unknown" in pdf_pages(DOCUMENTS[".pdf"](results))[1]
    assert "Unknown: Age at first period." in DOCUMENTS[".txt"](results).decode()


def test_the_count_of_relatives_is_credited_to_where_it_came_from():
    pedigree = editing.three_generations({"sisters": 1})
    mother = replace(pedigree[pedigree["1"].mother], age=70, breast_age=60)

    def told(stated):
        history = COMPLETE | {"first_degree_relatives": stated}
        results = assess_visit(Visit(history=history, pedigree=pedigree.with_person(mother)))
        return DOCUMENTS[".txt"](results).decode(), results.family.fewer_relatives

    note, can_be_taken_back = told(2)
    assert "with breast cancer: 2 (as stated)" in note
    assert can_be_taken_back
    assert "with breast cancer: 1 (from the pedigree)" in told(0)[0]


def named(label):
    visit = example("paternal-history")
    aunt = replace(visit.pedigree["his_sister"], name=label)
    return assess_visit(replace(visit, label=label, pedigree=visit.pedigree.with_person(aunt)))


@pytest.mark.parametrize("label", AWKWARD_LABELS)
def test_labels_stay_literal(label):
    results = named(label)
    pages = pdf_pages(DOCUMENTS[".pdf"](results))
    assert all(label in page for page in pages)
    assert "fonts lack" not in pages[-1]
    assert label in DOCUMENTS[".txt"](results).decode().splitlines()[0]
    resource = json.loads(DOCUMENTS[".json"](results))["entry"][0]["resource"]
    assert resource["subject"]["display"] == label


def test_a_character_that_cannot_be_printed_is_reported():
    pages = pdf_pages(DOCUMENTS[".pdf"](named("Zoë 王")))
    assert "Zoë [U+738B]" in pages[0]
    assert "Unicode numbers: [U+738B]" in pages[-1]
