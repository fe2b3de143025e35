"""The assessment is made while she is still on History, once, and for the last answer."""

import threading

from pages.common.patient import assessing
from prs_core.visit import Visit
from prs_core.visit.results import assess_visit
from tests.visit.test_every_screen import shown, started


def test_results_use_what_was_assessed_in_the_pause(monkeypatch):
    ages, begun = [], threading.Event()

    def noted(visit):
        if visit.label == "paused":  # another test's pause may end now
            ages.append(visit.history["age"])
            begun.set()
        return assess_visit(visit)

    monkeypatch.setattr(assessing, "assess_visit", noted)
    app = shown(
        started(), "history", **{"visit-0-inputs": Visit(label="paused", history={"age": 50})}
    )
    assert begun.wait(60)
    shown(app, "results")
    assert ages == [50]
    shown(app, "history").number_input(key="visit-0-history-age").set_value(60).run()
    assert any("0.94%" in each.proto.body for each in shown(app, "results").get("html"))
    assert ages == [50, 60]
