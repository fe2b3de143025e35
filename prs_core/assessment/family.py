"""Joins women to their pedigrees, so that every model works from the same facts.

Where her history and her pedigree disagree, a cancer, an operation or a pathogenic variant in
either one counts. Her age comes from her history, and her relatives from her pedigree.
"""

from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.errors import PedigreeError
from prs_core.fields import Choice, patient
from prs_core.models.brcapro import race_of
from prs_core.models.women import Women
from prs_core.pedigree import findings
from prs_core.pedigree.carriers import genotype_probabilities
from prs_core.pedigree.checks import problems
from prs_core.pedigree.columns import NEGATIVE, NO_COUNSELEE, POSITIVE, SOMETIME, Families
from prs_core.pedigree.evidence import FamilyEvidence
from prs_core.pedigree.family import GENES, MODELLED_GENES, Pedigree
from prs_core.pedigree.formats import patient_answers
from prs_core.pedigree.peeling import MAX_LOOPS
from prs_core.pedigree.penetrance import GENOTYPES, RACES

HER_EVENTS = {"breast_cancer": "breast_age", "mastectomy": "mastectomy_age"}
"""The fields of her history that her pedigree holds too."""
_VARIANTS = patient.choice("pathogenic_variant").values


@dataclass(frozen=True)
class Joined:
    """Women and their families, one for one, each completed from the other."""

    women: Women
    families: Families
    genotype: Floats
    """People × `GENOTYPES`; NaN in a family that cannot be used."""
    problem: Texts
    """Per family, why it cannot be used."""
    affected: Floats
    """Per family, the first-degree relatives with breast cancer that it shows; NaN if unknown."""


def with_families(women: Women, families: Families) -> Women:
    """The women with the evidence of the families that have their ids.

    The header of a CanRisk file fills answers that she left unknown, but never gives her a score.
    """
    places = pd.Index(families.ids, dtype=object).get_indexer(pd.Index(women.ids, dtype=object))
    rows = np.flatnonzero(places >= 0)
    if not len(rows):
        raise PedigreeError(
            "No family has the id of a patient. The family's id (FamID in a CanRisk file) must "
            f"equal her id; the first family's is “{families.ids[0]}”."
        )
    return _merged(women, rows, join(women.take(rows), families.take(places[rows])).women)


def join(women: Women, families: Families) -> Joined:
    """`with_families` for families that are in the women's order. It changes them in place."""
    if families.headers:
        women = _with_headers(women, families)
    alert = np.full(len(women), "", dtype=object)
    # A family with no counselee says nothing of her own body.
    marked = families.fault != NO_COUNSELEE
    her_answers: dict[str, Floats | Texts] = {"age": _share_age(women, families, marked, alert)}
    her_answers |= _share_events(women, families, marked, alert)
    her_answers |= _share_variants(women, families, marked, alert)

    problem = problems(families)
    usable = np.flatnonzero(problem == "")
    genotype = np.full((len(families.people), len(GENOTYPES)), np.nan)
    if len(usable):
        possible = families if len(usable) == len(families) else families.take(usable)
        genotype[(problem == "")[families.family]] = genotype_probabilities(
            possible, race_of(women)[usable]
        )
    tangled = (problem == "") & np.isnan(genotype[families.counselee, 0])
    problem[tangled] = f"it has more than {MAX_LOOPS} loops of related partners, the limit"
    drawn = np.where(marked, findings.affected_first_degree(families), np.nan)
    her_answers |= _relatives(women, families, drawn, problem == "", alert)

    women = women.with_answers(her_answers)
    evidence = _evidence(families, genotype, problem, alert, marked)
    return Joined(replace(women, families=evidence), families, genotype, problem, drawn)


def with_every_race(woman: Women, pedigree: Pedigree) -> Women:
    """One joined woman, ready for the question of what her unknown race could change.

    Race sets the noncarriers' rates for her whole family, and so her chance of being a carrier.
    """
    if not (woman.unknown("race") & woman.families.present)[0]:
        return woman
    copies = Families.of({"": pedigree}).take(np.zeros(len(RACES), dtype=int))
    by_race = genotype_probabilities(copies, np.arange(len(RACES)))[copies.counselee]
    return replace(woman, families=replace(woman.families, by_race=by_race[None]))


def variant_genes(answer: str) -> list[str]:
    """The genes, as a pedigree names them, in an answer to `pathogenic_variant`."""
    return [gene for gene in answer.upper().split("+") if gene in GENES]


@cache
def _naming(gene: str) -> dict[str, bool]:
    return {value: gene in variant_genes(value) for value in _VARIANTS}


def _evidence(
    families: Families, genotype: Floats, problem: Texts, alert: Texts, marked: Flags
) -> FamilyEvidence:
    her, related = families.people.take(families.counselee), findings.blood_relatives(families)
    related |= (families.fault != "")[families.family]
    reason = np.where(problem == "", "", "Her pedigree cannot be used: " + problem + ".")
    findings.add_sentence(alert, reason != "", "Her pedigree has an error, and may be miscounted.")
    reason[(reason == "") & np.isnan(her.age)] = "Needs her age."
    genes = findings.uncovered_genes(families, related)
    findings.add_sentence(genes, alert != "", alert)
    return FamilyEvidence(
        reason=reason,
        genotype=np.where((reason == "")[:, None], genotype[families.counselee], np.nan),
        man=her.male & marked,
        ovarian_cancer=her.has("ovarian_age") & marked,
        oophorectomy=her.has("oophorectomy_age") & marked,
        alert=genes,
        note=findings.limits(families, related),
        overlooked=findings.overlooked(families, related),
        by_race=np.empty((len(families), 0, len(GENOTYPES))),
    )


def _with_headers(women: Women, families: Families) -> Women:
    given = pd.DataFrame([patient_answers(header) for header in families.headers])
    answers = {}
    for name, column in given.drop(columns="prs_z", errors="ignore").items():
        rejected = np.any([p.rows for p in women.rejected if p.field == name], axis=0)
        answers[name] = np.where(women.unknown(name) & ~rejected, column, _column(women, name))
    return women.with_answers(answers)


def _share_age(women: Women, families: Families, marked: Flags, alert: Texts) -> Floats:
    ages, her = families.people.age, families.counselee
    findings.add_sentence(
        alert,
        marked & (abs(ages[her] - women.age) >= 2),
        "Her age differs between her history and her pedigree; that of her history is used.",
    )
    age = np.where(np.isnan(women.age) & marked, ages[her], women.age)
    ages[her] = np.floor(age)
    return age


def _share_events(
    women: Women, families: Families, marked: Flags, alert: Texts
) -> dict[str, Texts]:
    answers = {}
    for name, event in HER_EVENTS.items():
        drawn = marked & families.people.has(event)[families.counselee]
        families.people.event(event)[families.counselee[women.has(name, "yes") & ~drawn]] = SOMETIME
        findings.add_sentence(
            alert,
            drawn & women.has(name, "no"),
            f"“{patient.FIELDS[name].label}” is no in her history but yes in her pedigree; "
            "yes is used.",
        )
        answers[name] = np.where(drawn, "yes", _column(women, name))
    return answers


def _share_variants(
    women: Women, families: Families, marked: Flags, alert: Texts
) -> dict[str, Texts]:
    people, her, twin = families.people, families.counselee, families.twin_of()
    positive = {}
    for place, gene in enumerate(GENES):
        stated = women.lookup("pathogenic_variant", _naming(gene), False)
        result = people.result(gene)
        findings.add_sentence(
            alert,
            stated & (result[her] == NEGATIVE),
            f"Her history has a variant in {gene} but her pedigree a negative test; "
            "the variant is used.",
        )
        people.tests[her[stated & (result[her] != POSITIVE)], place] = POSITIVE
        # Her identical twin's variant is her own.
        positive[gene] = marked & np.isin(twin[her], twin[people.result(gene) == POSITIVE])

    # The field holds one value. Another gene wins, since it is what no model may overlook.
    variant = np.asarray(women.choices("pathogenic_variant"), dtype=object)
    for gene in MODELLED_GENES:
        variant[positive[gene]] = gene
    variant[positive["BRCA1"] & positive["BRCA2"]] = "BRCA1+BRCA2"
    named = variant.copy()
    for gene in GENES[len(MODELLED_GENES) :]:
        variant[positive[gene]] = gene if gene in _VARIANTS else "other"
    for gene in MODELLED_GENES:
        hidden = positive[gene] & (variant != named)
        findings.add_sentence(alert, hidden, f"She also carries a pathogenic variant in {gene}.")
    findings.add_sentence(
        alert,
        variant == "yes",
        "She carries a pathogenic variant in an unnamed gene, which her carrier probabilities "
        "leave out: name the gene.",
    )
    return {"pathogenic_variant": variant}


def _relatives(
    women: Women, families: Families, drawn: Floats, usable: Flags, alert: Texts
) -> dict[str, Floats]:
    stated = women.number("first_degree_relatives")
    # A woman of whom the pedigree says nothing may be the one whom her history counts.
    trusted = usable & ~np.isnan(drawn) & findings.first_degree_described(families)
    more = usable & (stated > np.nan_to_num(drawn))
    findings.add_sentence(
        alert,
        more & trusted,
        "Her history counts more first-degree relatives with breast cancer than her pedigree "
        "shows; the pedigree is used, so check that it is complete.",
    )
    findings.add_sentence(
        alert,
        more & ~trusted,
        "Her history counts first-degree relatives with breast cancer who are not in her "
        "pedigree, so BRCAPRO does not see them: add them.",
    )
    return {"first_degree_relatives": np.where(trusted, drawn, np.fmax(stated, drawn))}


def _column(women: Women, name: str) -> Floats | Texts:
    """A copy of a field's values, as `Women.with_answers` takes them."""
    if isinstance(patient.FIELDS[name], Choice):
        return np.asarray(women.choices(name), dtype=object)
    return women.number(name).copy()


def _merged(everyone: Women, rows: Integers, some: Women) -> Women:
    """`everyone`, with the answers and families of `some` in those rows."""
    if len(rows) == len(everyone):
        return some
    answers = {name: _column(everyone, name) for name in patient.FIELDS}
    for name, column in answers.items():
        column[rows] = _column(some, name)
    evidence = FamilyEvidence.absent(len(everyone))
    for part in fields(evidence):
        getattr(evidence, part.name)[rows] = getattr(some.families, part.name)
    return replace(everyone.with_answers(answers), families=evidence)
