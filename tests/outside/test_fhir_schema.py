"""Our FHIR against HL7's R4 JSON schema."""

import gzip
import json

import pytest
from jsonschema import Draft6Validator

from prs_core.reports.fhir import fhir_bundle
from prs_core.visit.results import assess_visit
from tests.visit.visits import VISITS


@pytest.mark.parametrize("name", ["much to say", "ineligible"])
def test_resources_validate(outside, name):
    schema = json.loads(
        gzip.decompress((outside / "public/clinic/fhir-r4.schema.json.gz").read_bytes())
    )
    validator = Draft6Validator(
        {"definitions": schema["definitions"], "$ref": "#/definitions/RiskAssessment"}
    )
    resources = [
        e["resource"] for e in json.loads(fhir_bundle(assess_visit(VISITS[name]())))["entry"]
    ]
    assert [list(validator.iter_errors(resource)) for resource in resources] == [[]] * len(
        resources
    )
    assert not validator.is_valid(resources[0] | {"unknownElement": 1})
