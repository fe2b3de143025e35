"""A visit survives its file whole, and a damaged or newer file is refused."""

import datetime
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prs_core.errors import InputError, VisitError
from prs_core.fields.kinds import NEVER
from prs_core.reports.note import chart_note
from prs_core.sources import Upload
from prs_core.visit import Visit
from prs_core.visit.file import VERSION, read_visit, visit_bytes
from prs_core.visit.results import assess_visit
from tests.visit.visits import AWKWARD_LABELS, EXAMPLES, example

KEPT = Path(__file__).with_name("data")
VERSION_1 = (KEPT / "version-1.json").read_bytes()


def reopened(data):
    return read_visit(Upload("visit.json", data))


def test_a_file_of_every_format_version_is_kept():
    assert {path.name for path in KEPT.iterdir()} == {
        f"version-{n + 1}.json" for n in range(VERSION)
    }


def test_version_1_opens_whole():
    visit = reopened(VERSION_1)
    assert (visit.label, visit.assessed_on) == ("Example C", datetime.date(2027, 1, 2))
    assert (visit.history["age"], visit.history["menopause_age"]) == (38, NEVER)
    assert visit.pedigree["his_sister"].breast_age == 39
    assert round(visit.genetics.shown.percentile) == 42
    again, saved = json.loads(visit_bytes(visit)), json.loads(VERSION_1)
    assert all(again[part] == saved[part] for part in ("history", "pedigree", "genetics"))


@pytest.mark.parametrize("label", AWKWARD_LABELS)
def test_round_trip(label):
    visit = replace(
        example("brca2-carrier"),
        label=label,
        threshold=0.03,
        guidelines="UK",
        explained_model="prs",
    )
    assert reopened(visit_bytes(visit)) == visit


@pytest.mark.parametrize("visit", [Visit(), Visit(history={"age": 300.0, "births": 2})])
def test_an_unfinished_or_mistyped_visit_is_saved_as_it_stands(visit):
    assert reopened(visit_bytes(visit)) == visit


def test_an_editors_encoding_does_no_harm():
    assert reopened(VERSION_1.decode().encode("utf-16")) == reopened(VERSION_1)


def test_the_file_names_only_a_few_variants_and_differs_each_time():
    visit = example("models-disagree")
    assert len({d.variant for p in visit.genetics.placements for d in p.drivers}) < 30
    assert visit_bytes(visit) != visit_bytes(visit)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 1', b'"version": 99', "newer release"),
        (b'"breast-risk visit"', b'"other"', "not a saved visit"),
        (b'"age": 38.0', b'"age": "38"', "age must be a number"),
        (b'"age": 38.0', b'"age": NaN', "damaged at “history.age"),
        (b'"race": "white"', b'"race": "martian"', "race must be white"),
        (b'"bmi"', b'"bmj"', "“bmj” that does not exist"),
        (b'"breast_age"', b'"brest_age"', "damaged at “pedigree"),
        (b'"father": "his_father"', b'"father": "nobody"', "damaged"),
        (b'"threshold": 0.0167', b'"threshold": 1.67', "damaged at “threshold"),
        (VERSION_1[5000:], b"", "cut short"),
        (VERSION_1, b"[" * 100_000, "not a saved visit"),
        (b"{", b" " * 5_000_000 + b"{", "larger than 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused(old, new, message):
    assert old in VERSION_1
    with pytest.raises(InputError, match=message):
        reopened(VERSION_1.replace(old, new, 1))


def leaves(node, path=()):
    children = enumerate(node) if isinstance(node, list) else getattr(node, "items", tuple)()
    return [path] * bool(path) + [p for key, child in children for p in leaves(child, (*path, key))]


@given(
    st.sampled_from(leaves(json.loads(VERSION_1))),
    st.sampled_from([None, "", "x", -1, 0, 10**30, 1e300, True, [], {}]),
)
def test_any_changed_value_is_refused_or_can_be_reported(path, value):
    node = content = json.loads(VERSION_1)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    try:
        note = chart_note(assess_visit(reopened(json.dumps(content).encode())))
    except VisitError:
        return
    assert "nan" not in note.split()


def test_a_year_later_the_living_are_a_year_older():
    visit = reopened(VERSION_1)
    assert visit.years_until(datetime.date(2027, 5, 1)) == 0
    later = visit.brought_up_to(datetime.date(2027, 12, 1))
    assert (later.history["age"], later.history["first_birth_age"]) == (39, 32)
    assert later.pedigree["sister"].age == visit.pedigree["sister"].age + 1
    assert later.pedigree["his_mother"] == visit.pedigree["his_mother"]


def test_version_2_keeps_the_day_of_the_ages():
    visit = read_visit(KEPT / "version-2.json")
    assert (visit.assessed_on.isoformat(), visit.ages_on.isoformat()) == (
        "2027-01-02",
        "2027-05-01",
    )
    assert (visit.history["age"], visit.history["postmenopausal"]) == (57, "yes")


@given(st.lists(st.integers(1, 800), max_size=20))
def test_ages_do_not_drift_however_often_they_are_updated(gaps):
    visit = Visit(history={"age": 40.0})
    for days in gaps:
        later = visit.brought_up_to(visit.assessed_on + datetime.timedelta(days=days))
        visit = reopened(visit_bytes(later))
    assert visit.history["age"] == pytest.approx(40 + sum(gaps) / 365.25, abs=0.52)


def test_each_example_tells_its_story():
    results = {path.stem: assess_visit(read_visit(path)) for path in EXAMPLES.glob("*.json")}
    assert all(each.visit.synthetic for each in results.values())
    assert results["models-disagree"].verdict.kind == "disagree"
    assert results["below-threshold"].verdict.headline.startswith("All 9 models agree")
    assert results["paternal-history"].explained.card.key == "brcapro_bcrat"
    assert "Too close to call" in results["consumer-array"].verdict.unsettled[0]
    assert [r.card.key for r in results["brca2-carrier"].assessment.numbered] == ["brcapro"]
    african = results["african-ancestry"].visit.genetics
    assert african.shown.percentile < 80 < 90 < replace(african, ancestry="EUR").shown.percentile
