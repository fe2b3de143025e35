import xml.etree.ElementTree as ET
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given

from prs_core.figures.pedigree import pedigree_svg
from prs_core.figures.pedigree_layout import WIDEST, lay_out
from prs_core.pedigree import editing
from prs_core.pedigree.family import GeneTest
from prs_core.simulation.families import simulate_families
from tests.pedigree.builders import family, pedigrees, shapes

SVG = "{http://www.w3.org/2000/svg}"


def words(element):
    return [text.text for text in element.iter(f"{SVG}text")]


@given(shapes(most=16))
def test_every_person_and_couple_is_drawn_and_no_lines_cross(pedigree):
    pedigree = editing.with_both_parents(pedigree)
    pieces = lay_out(pedigree)
    rows = [row for piece in pieces for row in piece.rows]
    unions = [union for piece in pieces for union in piece.unions]
    first = sorted(symbol.person.id for row in rows for symbol in row if not symbol.again)
    assert first == sorted(person.id for person in pedigree.people)
    descent = [(c.person.id, {p.person.id for p in u.partners}) for u in unions for c in u.children]
    assert dict(descent) == {p.id: set(p.parents) for p in pedigree.people if p.parents}
    assert all(right.column - left.column > 0.999 for row in rows for left, right in pairwise(row))
    neighbours = {pair for row in rows for pair in pairwise(row)}
    assert all(union.partners in neighbours for union in unions)
    for piece in pieces:
        bars = sorted(
            (union.children[0].row, min(ends), max(ends))
            for union in piece.unions
            for ends in [
                [np.mean([p.column for p in union.partners]), *(c.column for c in union.children)]
            ]
        )
        assert all(left[0] != right[0] or left[2] < right[1] for left, right in pairwise(bars))


@given(pedigrees(most=6))
def test_any_family_gives_plain_svg(pedigree):
    tags = {
        element.tag.removeprefix(SVG) for element in ET.fromstring(pedigree_svg(pedigree)).iter()
    }
    assert tags <= {"svg", "g", "rect", "circle", "path", "text"}


def test_symbols_captions_and_legend():
    tests = (
        GeneTest("BRCA1", "positive"),
        GeneTest("BRCA2", "negative"),
        GeneTest("ATM", "uncertain"),
    )
    mother = {"age": 61, "dead": True, "breast_age": 42, "ovarian_age": "unknown", "tests": tests}
    root = ET.fromstring(pedigree_svg(family(mother=mother)))
    drawn = {group.get("aria-label"): group for group in root.iter(f"{SVG}g")}
    assert words(drawn["mother"]) == [
        "mother",
        "d. 61",
        "Br 42",
        "Ov age ?",
        "BRCA1+",
        "ATM VUS",
        "BRCA2−",
    ]
    assert drawn["mother"].find(f"{SVG}circle") is not None
    assert drawn["father"].find(f"{SVG}circle") is None
    paths = {
        role: len(drawn[role].findall(f"{SVG}path")) for role in ("father", "mother", "patient")
    }
    assert paths == {"father": 0, "mother": 3, "patient": 2}  # two cancers and a slash; an arrow
    assert {"Br: breast cancer", "Ov: ovarian cancer", "Dead (d. age)", "Patient"} <= set(
        words(root)
    )
    assert "Identical twins" not in words(root)


@pytest.mark.parametrize("name", ["Łęcka Nguyễn", "<b>x</b>", "![](x)", "=1+1", '"&'])
def test_a_name_stays_text(name):
    assert name in words(ET.fromstring(pedigree_svg(family(mother={"name": name}))))


def test_sixty_people_fit_a_screen():
    families = simulate_families(list("abcdefghijklmnopqrst"), np.full(20, 50), seed=2, children=3)
    near_sixty = np.argsort(abs(families.sizes - 60))[:5]
    assert families.sizes[near_sixty].min() >= 50
    for place in near_sixty:
        assert float(ET.fromstring(pedigree_svg(families.pedigree(place))).get("width")) <= 1_000


def test_couples_stand_over_their_children_and_half_siblings_make_room():
    counts = {"sisters": 2, "daughters": 1, "maternal aunts": 3, "paternal uncles": 4}
    pedigree, _ = editing.add_relative(family(counts), "1", "half sister by the father")
    pieces = lay_out(pedigree)
    assert [piece.width <= WIDEST for piece in pieces] == [True, True]
    for union in (union for piece in pieces for union in piece.unions):
        ends = union.children[0].column + union.children[-1].column
        assert sum(partner.column for partner in union.partners) == pytest.approx(ends, abs=0.01)


def test_a_line_of_many_generations_is_drawn():
    pedigree, youngest = family(), "1"
    for _ in range(130):
        pedigree, youngest = editing.add_relative(pedigree, youngest, "daughter")
    drawn = {group.get("data-person") for group in ET.fromstring(pedigree_svg(pedigree)).iter()}
    assert drawn - {None} == {person.id for person in pedigree.people}
