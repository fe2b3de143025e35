"""The `##name=value` lines of a CanRisk file, to and from the patient's fields."""

import re
from collections.abc import Mapping

import numpy as np

from prs_core.errors import PedigreeError
from prs_core.fields import Number, patient
from prs_core.fields.kinds import NEVER

Answers = dict[str, float | str]

_NUMBERS = {
    "menarche": "menarche_age",
    "parity": "births",
    "first_live_birth": "first_birth_age",
    "menopause": "menopause_age",
    "bmi": "bmi",
    "height": "height_cm",
    "alcohol": "alcohol_g_per_day",
}
_CHOICES = {
    "oc_use": ("contraceptive_use", {"N": "never", "F": "former", "C": "current"}),
    "mht_use": (
        "hormone_therapy",
        {"N": "never", "F": "former", "E": "current_estrogen", "C": "current"},
    ),
    "birads": ("density", dict(zip("abcd1234", "abcdabcd", strict=True))),
}
_ASIAN = "Asian or Asian British"
_ETHNICITIES = {
    "white": "White",
    "black": "Black or Black British",
    "chinese": f"{_ASIAN};Chinese",
    "asian": _ASIAN,
    "other": "Other ethnic group",
}
_SPELLINGS = {"bmi": "BMI", "tl": "TL", "prs_bc": "PRS_BC", "prs_oc": "PRS_OC", "prs_pc": "PRS_PC"}
_SCORE = re.compile(r"alpha=[^,]+,(?:zscore|beta)=([^,]+)|(?:zscore|beta)=([^,]+),alpha=.+")
_NOT_GIVEN = ("", "NA", "-")


def patient_answers(header: Mapping[str, str]) -> Answers:
    """A family's header values as patient fields, leaving out those that no model here uses.

    `prs_z` comes without `prs_ancestry`, and so is not used until someone says which score it is
    and whom it was standardised for: the file says neither.
    """
    given = {name: text for name, text in header.items() if text.upper() not in _NOT_GIVEN}
    answers: Answers = {
        field: _number(name, given[name], field)
        for name, field in _NUMBERS.items()
        if name in given
    }
    for name, (field, options) in _CHOICES.items():
        if name in given:
            code = given[name].partition(":")[0].strip()
            if not (value := options.get(code.upper()) or options.get(code.lower())):
                raise PedigreeError(f"##{name} must be one of {', '.join(options)}.")
            answers[field] = value
    if answers.get("births") == 0:
        answers.setdefault("first_birth_age", NEVER)
    if race := _race(given.get("ethnicity", "")):
        answers["race"] = race
    if "prs_bc" in given:
        score = _SCORE.fullmatch(given["prs_bc"].replace(" ", "").lower())
        if not score:
            raise PedigreeError("##PRS_BC must have the form alpha=0.45,zscore=1.8.")
        answers["prs_z"] = _number("PRS_BC zscore", score[1] or score[2], "prs_z")
    return answers


def header_of(answers: Mapping[str, float | str | None]) -> dict[str, str]:
    """The header values for a patient's answers."""
    header = {
        name: f"{value:g}"
        for name, field in _NUMBERS.items()
        if (value := answers.get(field)) not in (None, NEVER)
    }
    if answers.get("menopause_age") == NEVER:
        header["menopause"] = "N"
    if answers.get("first_birth_age") == NEVER:
        header["parity"] = "0"
    for name, (field, options) in _CHOICES.items():
        answer = "current" if answers.get(field) == "current_combined" else answers.get(field)
        if code := next((code for code, value in options.items() if value == answer), None):
            header[name] = code
    race = answers.get("race")
    race = "asian" if race in ("japanese", "filipino", "other_asian") else race
    if race in _ETHNICITIES:
        header["ethnicity"] = _ETHNICITIES[str(race)]
    return header


def header_lines(header: Mapping[str, str]) -> list[str]:
    """The values as lines of a file."""
    return [f"##{_SPELLINGS.get(name, name)}={value}" for name, value in header.items()]


def _number(name: str, text: str, field_name: str) -> float:
    field = patient.FIELDS[field_name]
    assert isinstance(field, Number)
    if name == "menopause" and text.upper() == "N":
        return NEVER
    if re.fullmatch(r"[-+]?\d*[.,]?\d+([eE]-\d+)?", text):
        value = float(text.replace(",", "."))
        if not field.impossible(np.array([value]))[0]:
            return value
    raise PedigreeError(f"##{name} must be {field.allowed.removesuffix(', or none')}, or NA.")


def _race(ethnicity: str) -> str | None:
    group, _, background = (part.strip().lower() for part in ethnicity.partition(";"))
    if background == "chinese":
        return "chinese"
    if group.startswith("asian"):
        return "other_asian" if background else "asian"
    starts = {"white": "white", "black": "black", "mixed": "other", "other": "other"}
    return starts.get(group[:5])
