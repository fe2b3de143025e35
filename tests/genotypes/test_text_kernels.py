"""The whole-array parsing and look-ups give what plain Python gives."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prs_core.genotypes import counts, sites
from prs_core.genotypes.sites import Coordinates, Sites, Wanted, chromosome_number
from prs_core.genotypes.text import Text


@given(
    st.lists(
        st.floats(-1e6, 1e6).map(lambda x: f"{x:.6g}") | st.integers(0, 10**12).map(str), min_size=1
    )
)
def test_numbers_equal_pythons(fields):
    text = Text("".join(f"{field}\n" for field in fields).encode())
    assert text.numbers(*text.lines(), ()).tolist() == pytest.approx(
        list(map(float, fields)), rel=1e-15
    )


@given(st.lists(st.text("AC\t", max_size=10)))
def test_coded_fields_decode_to_themselves(fields):
    text = Text("".join(f"{field}\n" for field in fields).encode())
    codes, distinct = text.coded(*text.lines())
    assert [distinct[code].decode() for code in codes] == fields


@given(st.lists(st.text("AC\t", max_size=70).map(str.encode)), st.booleans(), st.randoms())
def test_lines_are_found_and_joined_as_slices_are(lines, starts_only, random):
    text = Text(b"".join(line + b"\n" for line in lines), starts_only=starts_only)
    starts, ends = text.lines()
    assert text.slices(starts, ends) == lines
    rows = random.sample(range(len(lines)), random.randint(0, len(lines)))
    joined = text.joined(starts[rows], ends[rows] + 1).tobytes()
    assert joined == b"".join(lines[row] + b"\n" for row in rows)


@given(
    st.sampled_from(["1", "22", "chr1", "chr10", "X"]),
    st.integers(1, 9).flatmap(
        lambda digits: st.lists(st.integers(10 ** (digits - 1), 10**digits - 1), min_size=3)
    ),
    st.data(),
)
def test_lines_of_one_shape_give_their_loci_and_any_other_line_is_noticed(name, positions, data):
    lines = [f"{name}\t{position}\trs1\n".encode() for position in positions]
    text = Text(b"".join(lines))
    expected = [chromosome_number(name) << 32 | position for position in positions]
    assert text.alike_loci(text.lines()[0]).tolist() == expected

    place = data.draw(st.integers(0, lines[1].index(b"rs") - 1))
    allowed = b"0123456789" if len(name) < place < lines[1].index(b"\trs") else lines[1][place:][:1]
    other = data.draw(st.integers(0, 255).filter(lambda byte: byte not in allowed + b"\n"))
    lines[1] = lines[1][:place] + bytes([other]) + lines[1][place + 1 :]
    text = Text(b"".join(lines))
    assert text.alike_loci(text.lines()[0]) is None


@given(st.lists(st.integers(0, 2**40)), st.lists(st.integers(0, 2**40)), st.sampled_from([8, 1024]))
def test_wanted_loci_are_those_in_the_set(listed, others, sieve):
    place = Coordinates(np.array(listed, np.int64), np.zeros(len(listed), np.int64), [])
    asked = [*others, *listed[::2], *(locus + sieve for locus in listed)]
    with mock.patch.object(sites, "_SIEVE", sieve):
        found = Wanted([Sites(b"", {"GRCh37": place})] * 2).at(np.array(asked, np.int64))
    assert found.tolist() == [locus in listed and locus > 0 for locus in asked]


@pytest.mark.parametrize("kinds", [0, 1, 20, 5000])
def test_factorised_keys_are_numpys(kinds):
    keys = np.random.default_rng(kinds).integers(2**62, size=kinds).repeat(3)
    distinct, places = np.unique(keys, return_inverse=True)
    found = counts.factorised(keys)
    assert (found[0], found[1].tolist()) == (distinct.tolist(), places.tolist())
