"""What each family shows besides its carrier probabilities, and what its counselee must be told."""

from collections import defaultdict

import numpy as np

from prs_core.arrays import Flags, Floats, Texts
from prs_core.pedigree.columns import NEGATIVE, NOBODY, POSITIVE, TARGETED, UNCERTAIN, Families
from prs_core.pedigree.family import EVENTS, GENES, MODELLED_GENES, gene_name
from prs_core.wording import listing

_MOST_NAMED = 20
_TABLES_START_AT = 21


def blood_relatives(families: Families) -> Flags:
    """Per person: whether they are the counselee, or share an ancestor with her."""
    father, mother, twin = families.father, families.mother, families.twin_of()
    related = np.zeros(len(father) + 1, dtype=bool)  # the last entry stands for NOBODY
    rows = families.counselee
    while len(rows):
        related[rows] = related[twin[rows]] = True
        rows = np.concatenate([father[rows], mother[rows]])
        rows = np.unique(rows[(rows != NOBODY) & ~related[rows]])
    rows = np.flatnonzero(~related[:-1])
    while (found := related[father[rows]] | related[mother[rows]] | related[twin[rows]]).any():
        related[rows[found]] = True
        rows = rows[~found]
    return related[:-1]


def first_degree_women(families: Families) -> Flags:
    """Per person: whether they are the counselee's mother, full sister or daughter."""
    father, mother, twin = families.father, families.mother, families.twin_of()
    rows, her = np.arange(len(father)), families.counselee[families.family]
    same_parents = (father == father[her]) & (mother == mother[her])
    sibling = same_parents & ((np.maximum(father, mother) != NOBODY) | (twin == twin[her]))
    close = sibling | (rows == mother[her]) | (mother == her) | (father == her)
    return close & (rows != her) & ~families.people.male


def affected_first_degree(families: Families) -> Floats:
    """Per family, how many of those have had breast cancer.

    NaN in place of 0 if nothing is known of her mother. An adopted woman's mother is drawn like
    any other, so a symbol with no age, illness or test does not say that the woman was healthy.
    """
    affected = families.count(first_degree_women(families) & families.people.has("breast_age"))
    mother = families.mother[families.counselee]
    mother_known = (mother != NOBODY) & _described(families)[mother]
    return np.where(mother_known | (affected > 0), affected, np.nan)


def first_degree_described(families: Families) -> Flags:
    """Per family, whether something is known of her mother and of every sister and daughter."""
    blank = families.count(first_degree_women(families) & ~_described(families))
    return (blank == 0) & (families.mother[families.counselee] != NOBODY)


def _described(families: Families) -> Flags:
    people = families.people
    return ~np.isnan(people.age) | ~np.isnan(people.events).all(axis=1) | people.tests.any(axis=1)


def uncovered_genes(families: Families, related: Flags) -> Texts:
    """Per family, its pathogenic variants in genes that no model here knows."""
    people, texts = families.people, _blank(families)
    for gene in GENES[len(MODELLED_GENES) :]:
        result = people.result(gene)
        carriers = related & (result == POSITIVE)
        if carriers.any():
            _name(
                texts,
                families,
                carriers,
                f"Pathogenic variant in {gene_name(gene)}: {{}}. No model here accounts for it",
            )
            found, hers = families.count(carriers) > 0, result[families.counselee]
            texts[found & (hers == NEGATIVE)] += "; her own test of that gene was negative."
            texts[found & (hers != NEGATIVE)] += ", so her risk may be far above any figure shown."
    return texts


def limits(families: Families, related: Flags) -> Texts:
    """Per family, what weakens its carrier probabilities."""
    people, texts = families.people, _blank(families)
    brca = np.column_stack([people.result(gene) for gene in MODELLED_GENES])
    known_variant = np.column_stack([families.count(found) > 0 for found in brca.T == POSITIVE])
    targeted = people.tests[:, : len(MODELLED_GENES)] == NEGATIVE + TARGETED
    unused = people.has("prostate_age") | people.has("pancreatic_age")
    early = np.fmin(people.event("breast_age"), people.event("ovarian_age")) < _TABLES_START_AT
    _name(texts, families, related & np.isnan(people.age), "Age missing, and not guessed: {}.")
    for event, name in EVENTS.items():
        if event not in ("prostate_age", "pancreatic_age"):
            undated = related & np.isinf(people.event(event))
            _name(texts, families, undated, f"Age at {name} missing: {{}}.")
    for chosen, sentence in (
        ((brca == UNCERTAIN).any(axis=1), "Uncertain BRCA1/2 result, counted as untested: {}."),
        (
            (targeted & ~known_variant[families.family]).any(axis=1),
            "A negative targeted test counts as a search of the whole gene, since the family "
            "shows no known variant in it: {}.",
        ),
        (early, "BRCAPRO draws almost nothing from a diagnosis before 21: {}."),
        (unused, "BRCAPRO does not use prostate or pancreatic cancer: {}."),
    ):
        _name(texts, families, related & chosen, sentence)
    unstated = families.count(people.ancestry > 0) == 0
    add_sentence(texts, unstated, "Ashkenazi descent not stated: counted as none.")
    return texts


def overlooked(families: Families, related: Flags) -> Texts:
    """Per family, the history that a count of affected first-degree women leaves out."""
    people = families.people
    breast = related & people.has("breast_age")
    breast[families.counselee] = False
    carriers = np.logical_or.reduce([people.result(gene) == POSITIVE for gene in MODELLED_GENES])
    kinds = {
        "the BRCA1/2 variant": related & carriers,
        "ovarian cancer": related & people.has("ovarian_age"),
        "male breast cancer": breast & people.male,
        "breast cancer on the father's side or in more distant relatives": (
            breast & ~people.male & ~first_degree_women(families)
        ),
    }
    pattern = sum((families.count(chosen) > 0) << bit for bit, chosen in enumerate(kinds.values()))
    sentences = [
        "Does not account for this in her family: "
        f"{'; '.join(kind for bit, kind in enumerate(kinds) if number >> bit & 1)}."
        for number in range(1, 1 << len(kinds))
    ]
    return np.array(["", *sentences], dtype=object)[pattern]


def add_sentence(texts: Texts, chosen: Flags, sentence: str | Texts) -> None:
    """Put a sentence at the end of the chosen texts."""
    texts[chosen & (texts != "")] += " "
    texts[chosen] += sentence if isinstance(sentence, str) else sentence[chosen]


def _blank(families: Families) -> Texts:
    return np.full(len(families), "", dtype=object)


def _name(texts: Texts, families: Families, chosen: Flags, sentence: str) -> None:
    """Add the sentence to each family with chosen people, naming them in place of `{}`."""
    rows = np.flatnonzero(chosen)
    by_family = defaultdict(list)
    for row, family in zip(rows.tolist(), families.family[rows].tolist(), strict=True):
        by_family[family].append(row)
    for family, own in by_family.items():
        names = [families.people.called(row) for row in own[:_MOST_NAMED]]
        if len(own) > _MOST_NAMED:
            names.append(f"{len(own) - _MOST_NAMED} more")
        texts[family] = f"{texts[family]} {sentence.format(listing(names))}".lstrip()
