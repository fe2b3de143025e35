"""Every patient screen and tab draws for every kind of visit, with valid charts."""

import json
from dataclasses import replace

import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from prs_core.models.registry import MODELS
from prs_core.pedigree import editing
from prs_core.visit import Visit
from tests.visit.visits import EXAMPLES, VISITS

PAGES = EXAMPLES.parents[1] / "pages"
TABS = {
    "results": [
        "5-year risk",
        "Over time",
        "Polygenic score",
        "Family",
        "What drives it",
        "Inputs used",
    ],
    "options": ["Guidelines", "Medication", "What if"],
}
VIEWS = [(name, None) for name in ("history", "explain", "documents")]
VIEWS += [(name, tab) for name, tabs in TABS.items() for tab in tabs]


def dashboard():
    from pages.common.navigation import main

    main()


def started():
    return AppTest.from_function(dashboard, default_timeout=60).run()


def shown(app, screen, **state):
    for key, value in state.items():
        app.session_state[key] = value
    app.switch_page(str(PAGES / f"{screen}.py")).run()
    assert not app.exception
    assert app.title
    return app


@pytest.mark.parametrize("name", VISITS)
def test_draws(name):
    visit, app = VISITS[name](), started()
    for screen, tab in VIEWS:
        shown(app, screen, **{"visit-0-inputs": visit} | ({f"{screen}-tab": tab} if tab else {}))
        assert [each.label for each in app.tabs if each.children] == [tab] * bool(tab)
        words = " ".join(each.value for each in (*app.markdown, *app.caption, *app.header))
        tables = [each.proto.body for each in app.get("html") if "<table" in each.proto.body]
        words = " ".join([words, *tables]).lower()
        assert not any(banned in words for banned in (" nan", "low risk", "normal"))
        for chart in app.get("plotly_chart"):
            assert go.Figure(json.loads(chart.proto.spec)).data


@pytest.mark.parametrize(("mothers_age", "asked"), [(None, [2]), (70, [])])
def test_her_count_of_relatives_can_be_edited_for_as_long_as_it_counts(mothers_age, asked):
    pedigree = editing.three_generations({})
    pedigree = pedigree.with_person(replace(pedigree[pedigree["1"].mother], age=mothers_age))
    visit = Visit(history={"first_degree_relatives": 2.0}, pedigree=pedigree)
    app = shown(started(), "history", **{"visit-0-inputs": visit})
    assert [box.value for box in app.number_input if "relatives" in box.label] == asked


def test_the_models_screen_describes_every_model():
    app = shown(started(), "models")
    assert [each.label.strip("*") for each in app.expander] == [
        m.card.label for m in MODELS.values()
    ]
    assert "Not a cleared medical device" in app.info[0].value
