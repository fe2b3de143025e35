"""The verdict's sentences, where a careless one would mislead."""

from dataclasses import replace

import pytest

from prs_core.assessment.patient import assess_patient
from prs_core.assessment.results import ModelResult, Risk, Side, Span
from prs_core.assessment.verdict import NO_MODEL, verdict
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.visit.results import assess_visit
from tests.visit.visits import COMPLETE, example


def verdict_on(answers, threshold=0.0167):
    return verdict(assess_patient(Women.one(answers)), threshold)


@pytest.mark.parametrize(
    ("threshold", "below", "kind"),
    [(0.0167, 2, "undecided"), (0.022, 3, "undecided"), (0.0235, 4, "below")],
)
def test_below_needs_half_of_the_models(threshold, below, kind):
    """Of her seven, two cannot tell and the others are below or too close to call."""
    history = {"age": 53, "race": "white", "menarche_age": 12, "first_birth_age": 31}
    history |= {"density": "c", "biopsies": 0, "first_degree_relatives": 0}
    assessment = assess_visit(replace(example("consumer-array"), history=history)).assessment
    assert [result.side(threshold) for result in assessment.numbered].count(Side.BELOW) == below
    assert verdict(assessment, threshold).kind == kind


@pytest.mark.parametrize(
    ("changes", "headline"),
    [
        ({}, "Only BRCAPRO applies to her, and it needs her pedigree."),
        ({"pathogenic_variant": "PALB2"}, NO_MODEL),
        ({"breast_cancer": "yes"}, NO_MODEL),
        ({"age": 86}, NO_MODEL),
        ({"age": None}, NO_MODEL),
    ],
)
def test_a_carrier_without_a_pedigree(changes, headline):
    found = verdict_on(COMPLETE | {"pathogenic_variant": "BRCA2"} | changes)
    assert (found.kind, found.headline) == ("none", headline)


def test_relatives_are_asked_about_last():
    (advice,) = verdict_on({"age": 60, "race": "white"}).unsettled
    assert advice.endswith(" and first-degree relatives with breast cancer.")


def test_an_age_at_menopause_that_she_does_not_know_is_not_asked_again():
    answers = COMPLETE | {"age": 60, "menopause_age": None, "postmenopausal": "yes"}
    assessment = assess_patient(Women.one(answers))
    span = assessment.results["icare_lit"].open_span
    (advice,) = verdict(assessment, (span.low + span.high) / 2).unsettled
    assert "Her age at menopause is not known" in advice
    assert "Ask about" not in advice


@pytest.mark.parametrize(
    ("threshold", "side"),
    [(0.0149, Side.CANNOT_TELL), (0.0179, Side.CANNOT_TELL), (0.0181, Side.BELOW)],
)
def test_open_questions_and_a_partly_read_score_multiply(threshold, side):
    """Alone they reach 1.5% and 1.2%, and together 1.8%."""
    risk = Risk(50, 55, 0.01, 0.01, score_range=Span(0.008, 0.012))
    result = ModelResult(MODELS["gail_prs"].card, risks={"5y": risk}, open_span=Span(0.01, 0.015))
    assert result.side(threshold) is side
    assert replace(result, open_span=None).side(0.0119) is Side.TOO_CLOSE
