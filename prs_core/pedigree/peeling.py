"""Exact genotype probabilities on a graph of people and couples (Elston and Stewart 1971).

A person has 4 states and a couple 16, one for each pair of its partners' genotypes. An edge joins
a couple to its father, its mother or one of its children. Leaves are peeled off all families at
once, each handing what it knows to its one neighbour, and the finished beliefs then flow back
out. What cannot be peeled is a loop, which is opened by trying each genotype of one person in it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prs_core.arrays import Floats, Integers

FATHER, MOTHER, CHILD = range(3)
MAX_LOOPS = 6
"""Each loop multiplies the work by four. Families that need more get NaN."""
_STATES = 4
_EDGES_AT_ONCE = 20_000
"""Above this a loop's four cases are solved in turn, which keeps memory in bounds."""


def _kernels() -> Floats:
    """Roles × couple states × person states: how well the two ends of an edge agree."""
    passed = np.array([0, 0.5])
    u, v = passed[:, None], passed[None, :]
    # A child with two variant copies of a gene is not viable, so these do not sum to 1.
    gene = np.stack([(1 - u) * (1 - v), u * (1 - v) + v * (1 - u)], axis=-1)
    child = np.einsum("abc,def->adbecf", gene, gene).reshape(_STATES**2, _STATES)
    same = np.eye(_STATES)
    return np.stack([np.repeat(same, _STATES, axis=0), np.tile(same, (_STATES, 1)), child])


_TO_PERSON = _kernels()
_TO_COUPLE = _TO_PERSON.transpose(0, 2, 1).copy()


@dataclass(frozen=True)
class Nodes:
    """The people, or the couples, of a graph."""

    belief: Floats
    """Nodes × states. It starts as what is known of the node alone, and is updated in place."""
    family: Integers
    ends: Integers
    """Per edge, the node at this end of it."""


class _Step(NamedTuple):
    """Messages that went from leaves to their neighbours."""

    outward: bool
    """Whether the leaves were couples."""
    leaves: Integers
    neighbours: Integers
    role: Integers
    message: Floats


def solve(people: Nodes, couples: Nodes, role: Integers, count: int) -> Floats:
    """Turn `people.belief` into each person's genotype probabilities, in place.

    Returns the log likelihood of each of the `count` families.
    """
    return _solve(people, couples, role, count, nested=False)


def _solve(people: Nodes, couples: Nodes, role: Integers, count: int, *, nested: bool) -> Floats:
    evidence = np.zeros(count)
    steps, degrees, looped = _peel(people, couples, role, evidence)
    if not nested:
        evidence[_too_tangled(people, couples, looped)] = np.nan
        looped = looped[~np.isnan(evidence[people.family[people.ends[looped]]])]
    for side, (nodes, degree) in enumerate(zip((people, couples), degrees, strict=True)):
        is_root = degree == 0
        for step in steps:
            if step.outward == side:
                is_root[step.leaves] = False
        roots = np.flatnonzero(is_root)
        belief = nodes.belief[roots]
        nodes.belief[roots] = _scaled(belief, _totals(belief), nodes.family[roots], evidence)
    if len(looped):
        _open_loops(people, couples, role, looped, evidence)
    for step in reversed(steps):
        leaves, neighbours = (couples, people) if step.outward else (people, couples)
        rest = _divided(neighbours.belief[step.neighbours], step.message)
        belief = leaves.belief[step.leaves] * _across(rest, step.role, to_couple=step.outward)
        leaves.belief[step.leaves] = _divided(belief, _totals(belief)[:, None])
    return evidence


def _peel(
    people: Nodes, couples: Nodes, role: Integers, evidence: Floats
) -> tuple[list[_Step], list[Integers], Integers]:
    """Strip leaves until none is left: the steps taken, the degrees and the edges that remain."""
    sides = (people, couples)
    edges = np.arange(len(role))
    degrees: list[Integers] = [
        np.bincount(nodes.ends, minlength=len(nodes.belief)) for nodes in sides
    ]
    # The sum of a node's remaining edges is, once it is a leaf, its only edge.
    edge_sums = [np.zeros(len(nodes.belief), dtype=np.int64) for nodes in sides]
    for nodes, edge_sum in zip(sides, edge_sums, strict=True):
        np.add.at(edge_sum, nodes.ends, edges)

    steps, remains = [], np.ones(len(role), dtype=bool)
    side, leaves = 0, np.flatnonzero(degrees[0] == 1)
    waiting = np.flatnonzero(degrees[1] == 1)
    while len(leaves) or len(waiting):
        here, there = sides[side], sides[1 - side]
        edge = edge_sums[side][leaves]
        neighbours = there.ends[edge]
        message = _across(here.belief[leaves], role[edge], to_couple=side == 0)
        message = _scaled(message, message.max(axis=1), here.family[leaves], evidence)
        _multiply_into(there.belief, neighbours, message)
        steps.append(_Step(side == 1, leaves, neighbours, role[edge], message))
        remains[edge] = False
        degrees[side][leaves] = 0
        np.subtract.at(degrees[1 - side], neighbours, 1)
        np.subtract.at(edge_sums[1 - side], neighbours, edge)
        touched = np.union1d(neighbours, waiting)
        side, leaves, waiting = 1 - side, touched[degrees[1 - side][touched] == 1], waiting[:0]
    return steps, degrees, edges[remains]


def _too_tangled(people: Nodes, couples: Nodes, edges: Integers) -> Integers:
    """The families that `MAX_LOOPS` cuts do not open, found from their shape alone."""
    person, couple = people.ends[edges], couples.ends[edges]
    for _ in range(MAX_LOOPS):
        gone = np.isin(person, _busiest(person, people.family))
        while gone.any():
            person, couple = person[~gone], couple[~gone]
            gone = (np.bincount(person)[person] == 1) | (np.bincount(couple)[couple] == 1)
    return people.family[person]


def _busiest(ends: Integers, family: Integers) -> Integers:
    """In each family, the person at the most of these ends: the one to cut a loop at."""
    person, degree = np.unique(ends, return_counts=True)
    ranked = person[np.lexsort((-degree, family[person]))]
    return ranked[np.unique(family[ranked], return_index=True)[1]]


def _open_loops(
    people: Nodes, couples: Nodes, role: Integers, edges: Integers, evidence: Floats
) -> None:
    """Finish the nodes on `edges`: solve them for each genotype of one person per family."""
    person, person_end = np.unique(people.ends[edges], return_inverse=True)
    couple, couple_end = np.unique(couples.ends[edges], return_inverse=True)
    family, person_family = np.unique(people.family[person], return_inverse=True)
    couple_family = np.searchsorted(family, couples.family[couple])
    fixed = _busiest(person_end, person_family)
    cut = np.isin(person_end, fixed)
    person_cases, couple_cases = (
        np.repeat(nodes.belief[None, rows], _STATES, axis=0)
        for nodes, rows in ((people, person), (couples, couple))
    )
    person_cases[:, fixed] *= np.eye(_STATES)[:, None]
    for genotype, beliefs in enumerate(couple_cases):
        _multiply_into(beliefs, couple_end[cut], _TO_COUPLE[role[edges[cut]], genotype])

    def copies(cases: Floats, of_family: Integers, ends: Integers) -> Nodes:
        case = np.arange(len(cases))[:, None]
        return Nodes(
            cases.reshape(-1, cases.shape[-1]),
            (of_family + case * len(family)).ravel(),
            (ends[~cut] + case * len(of_family)).ravel(),
        )

    together = _STATES if len(edges) < _EDGES_AT_ONCE else 1
    by_case = np.concatenate(
        [
            _solve(
                copies(person_cases[case : case + together], person_family, person_end),
                copies(couple_cases[case : case + together], couple_family, couple_end),
                np.tile(role[edges[~cut]], together),
                together * len(family),
                nested=True,
            )
            for case in range(0, _STATES, together)
        ]
    ).reshape(_STATES, -1)
    with np.errstate(invalid="ignore"):
        total = np.logaddexp.reduce(by_case)
        weight = np.exp(by_case - np.where(np.isneginf(total), 0, total))
    evidence[family] += total
    people.belief[person] = np.einsum("cp,cps->ps", weight[:, person_family], person_cases)
    couples.belief[couple] = np.einsum("cp,cps->ps", weight[:, couple_family], couple_cases)


def _across(belief: Floats, role: Integers, *, to_couple: bool) -> Floats:
    """What beliefs at one end of their edges say about the other end."""
    kernels = _TO_COUPLE if to_couple else _TO_PERSON
    message = np.empty((len(belief), kernels.shape[-1]))
    for kind, kernel in enumerate(kernels):
        chosen = np.flatnonzero(role == kind)
        message[chosen] = belief[chosen] @ kernel
    return message


def _multiply_into(belief: Floats, nodes: Integers, message: Floats) -> None:
    """Multiply each message into its node, however many a node receives."""
    states = belief.shape[1]
    cells = nodes[:, None] * states + np.arange(states)
    np.multiply.at(belief.reshape(-1), cells.ravel(), message.ravel())


def _scaled(values: Floats, by: Floats, family: Integers, evidence: Floats) -> Floats:
    """Divide the rows, so that nothing underflows. `evidence` keeps what was taken out."""
    with np.errstate(divide="ignore"):
        np.add.at(evidence, family, np.log(by))
    return _divided(values, by[:, None])


def _totals(values: Floats) -> Floats:
    return values @ np.ones(values.shape[1])


def _divided(values: Floats, by: Floats) -> Floats:
    """Division in which 0 / 0 is 0: a state that is ruled out stays so."""
    return values / np.where(by == 0, 1, by)
