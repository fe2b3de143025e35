"""Visits that several test modules share."""

import io
from dataclasses import replace
from pathlib import Path

import pypdf

from prs_core.fields import patient
from prs_core.fields.kinds import NEVER
from prs_core.visit import Visit
from prs_core.visit.file import read_visit

EXAMPLES = Path(__file__).parents[2] / "assets" / "examples"
AWKWARD_LABELS = [
    "Łęcka Nguyễn",
    "<b>x</b>",
    "![](x)",
    "=1+1",
    "#set *a* _b_ $c$ :red[d] www.e.org",
]
COMPLETE = dict.fromkeys(patient.ELIGIBILITY, "no") | {
    "age": 52.0,
    "race": "white",
    "menarche_age": 13.0,
    "first_birth_age": 24.0,
    "births": 2.0,
    "menopause_age": NEVER,
    "biopsies": 0.0,
    "density": "b",
    "first_degree_relatives": 0.0,
    "height_cm": 162.0,
    "bmi": 22.0,
    "alcohol_g_per_day": 0.0,
    "contraceptive_use": "never",
    "hormone_therapy": "never",
}


def example(name):
    return read_visit(EXAMPLES / f"{name}.json")


VISITS = {
    "disagreeing": lambda: example("models-disagree"),
    "high risk": lambda: replace(example("paternal-history"), guidelines="UK"),
    "low risk": lambda: example("below-threshold"),
    "carrier": lambda: example("brca2-carrier"),
    "ineligible": lambda: Visit(history=COMPLETE | {"biopsies": 1, "biopsy_result": "lcis"}),
    "nearly empty": lambda: Visit(history={"age": 60.0}),
    "much to say": lambda: replace(
        example("paternal-history"),
        history={"age": 58.5, "biopsies": 2, "density": "d"},
        genetics=example("consumer-array").genetics,
        explained_model="gail_prs",
    ),
}


def pdf_pages(data):
    """Each page's text on one line."""
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    return [" ".join(page.extract_text().split()) for page in pages]
