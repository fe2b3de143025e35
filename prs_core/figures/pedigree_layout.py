"""Where each person stands in a drawn pedigree.

Lines never cross. A branch that would make them, or would make the drawing too wide to read,
becomes a piece of its own, in which the person it hangs from is drawn again.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np

from prs_core.pedigree.family import Pedigree, Person

WIDEST = 11
"""The most symbols in a row before branches are set apart."""
_MOST_GENERATIONS = 6
_PARTNERS, _CENTRING, _CROWDING = 20, 1e5, 1e10
"""The stiffness of the springs that place symbols, where that between neighbours is 1."""
_MOST_ROUNDS = 50
_Couple = tuple[str, ...]
_Side = Literal["left", "right"]


@dataclass(eq=False)
class Symbol:
    """One appearance of a person. `column` is in units of the least distance between two."""

    person: Person
    row: int
    again: bool
    column: float = 0


@dataclass(frozen=True)
class Union:
    """A couple, side by side, and their children in the row below."""

    partners: tuple[Symbol, Symbol]
    children: tuple[Symbol, ...]


_Rows = dict[int, list[Symbol]]


@dataclass
class Piece:
    """A connected drawing, its rows from the top and each from the left."""

    rows: list[list[Symbol]] = field(default_factory=list)
    unions: list[Union] = field(default_factory=list)

    @property
    def width(self) -> float:
        return max(row[-1].column for row in self.rows) + 1


def lay_out(pedigree: Pedigree) -> list[Piece]:
    """The counselee's piece, then any others. Everyone must have both parents or neither."""
    # Set apart no branch; then those of aunts and uncles; then those of siblings too; and if
    # that is not enough, half siblings.
    for highest_branch, half_siblings in (
        (-_MOST_GENERATIONS, True),
        (0, True),
        (1, True),
        (0, False),
        (1, False),
    ):
        pieces = _Arranger(pedigree, highest_branch, half_siblings=half_siblings).pieces()
        # Counting is enough to rule out most that are too wide, and far quicker.
        if max(map(len, pieces[0].rows)) <= WIDEST:
            _space(pieces[0])
            if pieces[0].width <= WIDEST:
                break
    for piece in pieces:
        _space(piece)
    return pieces


class _Arranger:
    """Puts people in order within rows. Blocks of rows are joined side by side."""

    def __init__(self, pedigree: Pedigree, highest_branch: int, *, half_siblings: bool) -> None:
        self.half_siblings = half_siblings
        self.counselee, self.highest_branch = pedigree.counselee, highest_branch
        self.people = {person.id: person for person in pedigree.people}
        self.undrawn: dict[_Couple, list[Person]] = {}
        self.couples_of: dict[str, list[_Couple]] = defaultdict(list)
        for person in pedigree.people:
            if person.parents:
                self.undrawn.setdefault(person.parents, []).append(person)
        for couple in self.undrawn:
            for partner in couple:
                self.couples_of[partner].append(couple)
        self.drawn: set[str] = set()
        self.unions: list[Union] = []

    def pieces(self) -> list[Piece]:
        pieces = [self._piece(self._around(self.counselee))]
        while self.undrawn:
            attached = (couple for couple in self.undrawn if not self.drawn.isdisjoint(couple))
            couple = next(attached, next(iter(self.undrawn)))
            pieces.append(
                self._piece(self._family(couple, 1, None, {}, "right", {"left", "right"}))
            )
        alone = [who for who in self.people if who not in self.drawn]
        return pieces + [self._piece({0: [self._symbol(who, 0)]}) for who in alone]

    def _piece(self, rows: _Rows) -> Piece:
        unions, self.unions = self.unions, []
        return Piece([rows[row] for row in sorted(rows)], unions)

    def _symbol(self, who: str, row: int) -> Symbol:
        symbol = Symbol(self.people[who], row, again=who in self.drawn)
        self.drawn.add(who)
        return symbol

    def _around(self, who: str) -> _Rows:
        symbol = self._symbol(who, 0)
        return self._above(
            symbol, self._below(symbol, ("left", "right")), "right", {"left", "right"}
        )

    def _below(self, symbol: Symbol, sides: Iterable[_Side]) -> _Rows:
        """A person, with a partner and their descendants on each of those sides at most."""
        rows = {symbol.row: [symbol]}
        for side in sides:
            couples = [c for c in self.couples_of[symbol.person.id] if c in self.undrawn]
            if symbol.again or not couples or symbol.row >= _MOST_GENERATIONS:
                break
            children = self.undrawn.pop(couples[0])
            (other,) = set(couples[0]) - {symbol.person.id}
            partner = self._symbol(other, symbol.row)
            sibship, block = self._sibship(children, symbol.row + 1, deep=True)
            block[symbol.row] = [partner]
            pair = (partner, symbol) if side == "left" else (symbol, partner)
            self.unions.append(Union(pair, tuple(sibship)))
            rows = _beside(rows, block, side)
        return rows

    def _sibship(self, people: list[Person], row: int, *, deep: bool) -> tuple[list[Symbol], _Rows]:
        """Siblings in the order entered, twins together; if `deep`, with their descendants."""
        groups: dict[tuple[bool, str], list[Person]] = {}
        for person in people:
            groups.setdefault((person.twin is None, person.twin or person.id), []).append(person)
        symbols, rows = [], _Rows()
        for group in groups.values():
            for place, person in enumerate(group):
                symbols.append(self._symbol(person.id, row))
                # By convention a man stands left of his partner, but nobody between twins.
                sides: list[_Side] = (
                    ["right", "left"] if person.sex == "male" else ["left", "right"]
                )
                if len(group) > 1:
                    sides = ["right"] if place else ["left"]
                rows = _beside(rows, self._below(symbols[-1], sides if deep else ()), "right")
        return symbols, rows

    def _above(self, symbol: Symbol, block: _Rows, side: _Side, free: set[_Side]) -> _Rows:
        """A person's block, with their siblings on one side and their ancestors above."""
        couple = symbol.person.parents
        if symbol.again or couple not in self.undrawn or symbol.row <= -_MOST_GENERATIONS:
            return block
        return self._family(couple, symbol.row, symbol, block, side, free)

    def _family(
        self,
        couple: _Couple,
        row: int,
        child: Symbol | None,
        block: _Rows,
        side: _Side,
        free: set[_Side],
    ) -> _Rows:
        """A couple's other children beside `child`'s block, and the couple above them.

        Only on a `free` side is there room below for the descendants of anyone else.
        """
        others = self.undrawn.pop(couple)
        parents = [self._symbol(who, row - 1) for who in couple]
        if child:
            others.remove(child.person)
            twins = [p for p in others if p.twin and p.twin == child.person.twin]
            rest = [person for person in others if person not in twins]
            others = twins + rest if side == "right" else rest + twins
        deep = side in free and row >= self.highest_branch
        siblings, theirs = self._sibship(others, row, deep=deep)
        rows = _beside(block, theirs, side)
        own = [child] if child else []
        children = own + siblings if side == "right" else siblings + own
        self.unions.append(Union((parents[0], parents[1]), tuple(children)))
        outward: tuple[_Side, _Side] = ("left", "right")
        for parent, outer in zip(parents, outward, strict=True):
            theirs = self._below(parent, free & {outer} if self.half_siblings else ())
            rows = _beside(rows, self._above(parent, theirs, outer, free & {outer}), outer)
        return rows


def _beside(rows: _Rows, added: _Rows, side: _Side) -> _Rows:
    left, right = (added, rows) if side == "left" else (rows, added)
    return {row: left.get(row, []) + right.get(row, []) for row in left.keys() | right.keys()}


def _space(piece: Piece) -> None:
    """Set the columns: each couple centred over its children, and all as close as that allows.

    It is where a set of springs comes to rest. One joins each pair of neighbours, and is far
    stiffer when they are under a column apart; one pulls each couple to its children's middle.
    """
    symbols = [symbol for row in piece.rows for symbol in row]
    unit = dict(zip(symbols, np.eye(len(symbols)), strict=True))
    neighbours = [pair for row in piece.rows for pair in pairwise(row)]
    if not neighbours:
        return
    couples = {union.partners for union in piece.unions}
    gaps = np.array([unit[right] - unit[left] for left, right in neighbours])
    offsets = np.array(
        [
            unit[u.partners[0]] + unit[u.partners[1]] - unit[u.children[0]] - unit[u.children[-1]]
            for u in piece.unions
        ]
    )
    centring = _CENTRING * offsets.T @ offsets
    centring[0, 0] += _CENTRING  # holds the whole drawing still
    slack = np.array([_PARTNERS if pair in couples else 1.0 for pair in neighbours])
    stiffness = np.full(len(neighbours), _CROWDING)
    widths = np.zeros(len(neighbours))
    for _ in range(_MOST_ROUNDS):
        columns = np.linalg.solve(centring + gaps.T * stiffness @ gaps, stiffness @ gaps)
        before, widths = widths, gaps @ columns
        if np.allclose(before, widths, rtol=0, atol=1e-6):
            break
        stiffness = np.where(widths < 1, _CROWDING, slack)
    for symbol, column in zip(symbols, (columns - columns.min()).round(3).tolist(), strict=True):
        symbol.column = column
    for left, right in neighbours:
        right.column = max(right.column, left.column + 1)
