"""A pedigree in the standard symbols, as plain SVG for both screen and print."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby

from prs_core.figures import pedigree_symbols as symbols
from prs_core.figures.pedigree_layout import WIDEST, Piece, Symbol, Union, lay_out
from prs_core.figures.pedigree_symbols import INK, RADIUS, line, text
from prs_core.pedigree import kinship
from prs_core.pedigree.editing import with_both_parents
from prs_core.pedigree.family import EVENTS, MODELLED_GENES, UNKNOWN, Pedigree, Person

_COLUMN = 72
_LINE = 13
_MARGIN = 14
_ABOVE_SYMBOL = 14
_LETTERS = 13
_LEAST_WIDTH = 480
_FONTS = "Source Sans 3, Source Sans, Helvetica, Arial, sans-serif"
_MUTED = "#5A6472"
_ALARM = "#B3261E"
_SIGNS = {"positive": "+", "negative": "−", "uncertain": " VUS"}
_SHORT = {
    "breast_age": "Br",
    "contralateral_age": "2nd Br",
    "ovarian_age": "Ov",
    "prostate_age": "Pro",
    "pancreatic_age": "Pan",
    "mastectomy_age": "BM",
    "oophorectomy_age": "BO",
}
_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_Caption = list[tuple[str, str]]
"""The lines under a symbol, each with its colour."""


def pedigree_svg(pedigree: Pedigree, *, selected: str | None = None) -> str:
    """The family and a legend, on white. Each person's group has their id as `data-person`."""
    pedigree = with_both_parents(pedigree)
    pieces = lay_out(pedigree)
    roles = kinship.roles(pedigree)
    captions = {person.id: _caption(person, roles[person.id]) for person in pedigree.people}
    drawing = _Drawing(pedigree, roles, captions, selected)

    shelves = _shelves(pieces)
    width = max(_LEAST_WIDTH, *(_shelf_width(shelf) * _COLUMN + 2 * _MARGIN for shelf in shelves))
    parts, top = [], 0.0
    for shelf in shelves:
        if top:
            parts.append(line((_MARGIN, top), (width - _MARGIN, top), colour="#D3D9E1", width=1))
        left, bottom = (width - _shelf_width(shelf) * _COLUMN) / 2, top
        for piece in shelf:
            drawn, height = drawing.piece(piece)
            parts.append(symbols.moved(drawn, left, top))
            left, bottom = left + (piece.width + 0.5) * _COLUMN, max(bottom, top + height)
        top = bottom
    legend, height = symbols.legend(_legend(pedigree, pieces), width, top + 14)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="{_FONTS}" font-size="12" role="img" '
        f'aria-label="Pedigree of {len(pedigree.people)} people">'
        f'<rect width="{width:g}" height="{height:g}" fill="#FFFFFF"/>'
        f"{''.join(parts)}{legend}</svg>"
    )


@dataclass(frozen=True)
class _Drawing:
    pedigree: Pedigree
    roles: dict[str, str]
    captions: dict[str, _Caption]
    selected: str | None

    def piece(self, piece: Piece) -> tuple[str, float]:
        """The elements of a piece, and its height."""
        at: dict[Symbol, tuple[float, float]] = {}
        top = float(_MARGIN)
        for row in piece.rows:
            at |= {symbol: ((symbol.column + 0.5) * _COLUMN, top + RADIUS) for symbol in row}
            lines = max(len(self._caption(symbol)) for symbol in row)
            top += 2 * RADIUS + lines * _LINE + 12 + _ABOVE_SYMBOL
        parts = [part for union in piece.unions for part in self._lines(union, at)]
        parts += [self._person(symbol, *place) for symbol, place in at.items()]
        return "".join(parts), top - _ABOVE_SYMBOL

    def _caption(self, symbol: Symbol) -> _Caption:
        if symbol.again:
            return [(part, INK) for part in _wrapped(self.roles[symbol.person.id], 3)]
        return self.captions[symbol.person.id]

    def _lines(self, union: Union, at: dict[Symbol, tuple[float, float]]) -> Iterator[str]:
        (left, y), (right, _) = (at[partner] for partner in union.partners)
        offsets = (-2, 2) if _related(self.pedigree, union) else (0,)
        for offset in offsets:
            yield line((left, y + offset), (right, y + offset))
        middle, below = (left + right) / 2, at[union.children[0]][1]
        bar = below - RADIUS - _ABOVE_SYMBOL
        forks = [middle]
        for _, born in groupby(union.children, lambda child: child.person.twin or child):
            places = [at[child][0] for child in born]
            fork = (places[0] + places[-1]) / 2
            forks.append(fork)
            yield from (line((fork, bar), (x, below - RADIUS)) for x in places)
            if len(places) > 1:
                halfway = bar + _ABOVE_SYMBOL / 2
                yield line(((fork + places[0]) / 2, halfway), ((fork + places[-1]) / 2, halfway))
        yield line((middle, y + offsets[-1]), (middle, bar))
        yield line((min(forks), bar), (max(forks), bar))

    def _person(self, symbol: Symbol, x: float, y: float) -> str:
        person, caption = symbol.person, self._caption(symbol)
        chosen = 'fill="#2A7AB9" fill-opacity="0.16"'
        parts = [
            f'<rect x="{x - _COLUMN / 2 + 2:g}" y="{y - RADIUS - 6:g}" width="{_COLUMN - 4}" '
            f'height="{2 * RADIUS + 13 + len(caption) * _LINE}" rx="6" '
            + (chosen if person.id == self.selected else 'fill-opacity="0"')
            + "/>",
            symbols.person(person, x, y, dashed=symbol.again),
        ]
        if person.id == self.pedigree.counselee:
            parts.append(symbols.arrow(x - RADIUS - 1, y + RADIUS - 7))
        for number, (words, colour) in enumerate(caption, start=1):
            baseline = y + RADIUS + 1 + number * _LINE
            parts.append(text(x, baseline, _safe(words), colour=colour, bold=colour == _ALARM))
        role = _safe(self.roles[person.id])
        current = ' aria-current="true"' if person.id == self.selected else ""
        return (
            f'<g data-person="{_safe(person.id)}" aria-label="{role}"{current}>{"".join(parts)}</g>'
        )


def _caption(person: Person, role: str) -> _Caption:
    """Who it is, the age, each diagnosis and operation, and the gene tests."""
    short = "partner" if role.startswith("partner") else re.sub("^[mp]aternal ", "", role)
    caption = [(part, _MUTED) for part in _wrapped(person.name or short, 2)]
    if person.age is not None:
        caption.append((f"d. {person.age}" if person.dead else f"{person.age} y", INK))
    for event in EVENTS:
        if (age := getattr(person, event)) is not None:
            caption.append((f"{_SHORT[event]} {'age ?' if age == UNKNOWN else age}", INK))
    clear = [test.gene for test in person.tests if test.result == "negative"]
    caption += [
        (
            test.gene.replace("OTHER", "Gene") + _SIGNS[test.result],
            _ALARM if test.result == "positive" else INK,
        )
        for test in person.tests
        if test.result != "negative"
    ]
    brca = [gene for gene in MODELLED_GENES if gene in clear]
    others = [gene for gene in clear if gene not in brca]
    if brca:
        caption.append(("BRCA1/2−" if len(brca) == 2 else f"{brca[0]}−", INK))
    if others:
        caption.append((f"{others[0]}−" if len(others) == 1 else f"{len(others)} others−", INK))
    return caption


def _wrapped(words: str, most_lines: int) -> list[str]:
    lines = textwrap.wrap(words, _LETTERS)
    if len(lines) > most_lines:
        lines[most_lines - 1] = lines[most_lines - 1][: _LETTERS - 1] + "…"
    return lines[:most_lines]


def _safe(words: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", words))


def _related(pedigree: Pedigree, union: Union) -> bool:
    """Whether the partners share an ancestor."""
    if not any(partner.person.parents for partner in union.partners):
        return False
    parents = {person.id: person.parents for person in pedigree.people}
    first, second = (kinship.reach(parents, partner.person.id) for partner in union.partners)
    return not first.isdisjoint(second)


def _shelves(pieces: list[Piece]) -> list[list[Piece]]:
    """The counselee's piece alone, then the others side by side as far as they fit."""
    shelves = [[pieces[0]]]
    for piece in pieces[1:]:
        if len(shelves) == 1 or _shelf_width([*shelves[-1], piece]) > max(WIDEST, pieces[0].width):
            shelves.append([])
        shelves[-1].append(piece)
    return shelves


def _shelf_width(shelf: list[Piece]) -> float:
    return sum(piece.width + 0.5 for piece in shelf) - 0.5


def _legend(pedigree: Pedigree, pieces: list[Piece]) -> list[tuple[symbols.Key, str]]:
    """The symbols that this drawing uses, with their meanings."""
    people = pedigree.people
    entries: list[tuple[symbols.Key, str]] = [
        (Person("", "female"), "Woman"),
        (Person("", "male"), "Man"),
        ("arrow", "Patient"),
    ]
    if any(person.dead for person in people):
        entries.append((Person("", "female", dead=True), "Dead (d. age)"))
    for event, name in EVENTS.items():
        if any(getattr(person, event) is not None for person in people):
            entries.append((symbols.example(event), f"{_SHORT[event]}: {name}"))
    unions = [union for piece in pieces for union in piece.unions]
    optional: tuple[tuple[bool, symbols.Key, str], ...] = (
        (any(person.twin for person in people), "twins", "Identical twins"),
        (any(_related(pedigree, union) for union in unions), "related", "Related partners"),
        (
            any(p.again for union in unions for p in (*union.partners, *union.children)),
            "again",
            "Drawn again",
        ),
        (
            any(person.tests for person in people),
            None,
            "+ pathogenic variant, − negative test, VUS uncertain",
        ),
    )
    return entries + [(key, meaning) for used, key, meaning in optional if used]
