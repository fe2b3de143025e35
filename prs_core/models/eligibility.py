"""Rules that several models share."""

from collections.abc import Iterator, Sequence

from prs_core.arrays import Flags, Texts
from prs_core.fields import Number, patient
from prs_core.models.base import Kind, Rule
from prs_core.models.women import Women


def each(kind: Kind, texts: Texts) -> Rule:
    """A rule for every woman who has a text."""
    return Rule(kind, texts.astype(bool), texts)


def needs(lacking: Flags, what: str) -> Rule:
    """Refuse women for want of an answer."""
    return Rule(Kind.REFUSAL, lacking, f"Needs {what}.", for_want_of_answer=True)


def ages(women: Women, youngest: int, oldest: int, *, whole_years: bool = False) -> Rule:
    """Refuse women outside these ages. With `whole_years`, 74.9 counts as 74."""
    too_old = women.age >= oldest + 1 if whole_years else women.age > oldest
    return Rule(Kind.REFUSAL, (women.age < youngest) | too_old, f"For ages {youngest} to {oldest}.")


def sound_answers(women: Women, names: Sequence[str]) -> Iterator[Rule]:
    """Refuse an impossible or contradictory answer in these fields; point out an unusual one."""
    for problem in women.problems:
        if problem.field in names:
            yield Rule(Kind.REFUSAL, problem.rows, problem.text)
    for name in names:
        field = patient.FIELDS[name]
        if isinstance(field, Number) and field.usual:
            values, (low, high) = women.number(name), field.usual
            unusual = (values < low) | (values > high) & (values <= field.high)
            yield Rule(Kind.CAUTION, unusual, f"{field.label} is unusual: check it.")


def no_past_disease(women: Women) -> Iterator[Rule]:
    """Refuse women whose history puts them outside every model of a first breast cancer."""
    for name, what in (
        ("breast_cancer", "breast cancer"),
        ("dcis", "DCIS"),
        ("chest_radiation", "chest radiation"),
    ):
        yield Rule(Kind.REFUSAL, women.has(name, "yes"), f"Does not apply after {what}.")
    yield Rule(Kind.REFUSAL, women.has("biopsy_result", "lcis"), "Does not apply after LCIS.")


def general_population(women: Women) -> Iterator[Rule]:
    """The rules of a model that knows nothing of single genes, surgery or the wider family."""
    yield from no_past_disease(women)
    yield Rule(
        Kind.REFUSAL, women.has("mastectomy", "yes"), "Does not apply after bilateral mastectomy."
    )
    yield Rule(
        Kind.REFUSAL,
        women.is_carrier,
        "Does not apply to a carrier of a pathogenic variant.",
    )
    yield each(Kind.CAUTION, women.families.overlooked)


def any_model(women: Women) -> Iterator[Rule]:
    """The rules that hold whatever the model."""
    yield from sound_answers(women, ("age", *patient.ELIGIBILITY))
    yield needs(women.unknown("age"), "her age")
    yield Rule(Kind.REFUSAL, women.families.man, "For women only.")
    yield each(Kind.CAUTION, women.families.alert)
