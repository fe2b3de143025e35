"""How long one user waits for a redrawn result while another's cohort is being assessed."""

import statistics
import tempfile
import time
from itertools import cycle

from benchmarks.browsing import opened_browser, tab
from benchmarks.harness import Row
from tests.browser.driver import running_server


def run() -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(folder) as server,
        opened_browser() as browser,
    ):
        counselor, analyst = (tab(browser, server.url).open() for _ in range(2))
        counselor.click("The models disagree").go("History")
        analyst.go("Cohort").pick("Women in the example", "122,556")
        ages = cycle(range(53, 70))

        def change_age() -> float:
            age = next(ages)
            counselor.field("Age").fill(str(age))
            start = time.perf_counter()
            counselor.field("Age").press("Enter")
            counselor.page.wait_for_function(
                f"""document.body.textContent.includes('· age {age} ·') && document.querySelector(
                    '[data-test-script-state=notRunning]')""",
                polling=10,
            )
            return time.perf_counter() - start

        alone = [change_age() for _ in range(9)]
        analyst.page.get_by_role("button", name="Open the example").click()
        beside, deadline = [], time.monotonic() + 600
        while not analyst.page.get_by_text("rows included").count():
            assert time.monotonic() < deadline, analyst.text
            beside.append(change_age())
    job = "Change an answer while another user opens 122,556 women"
    return [
        Row(f"{job}, {name}", summary(beside), "the same, alone", summary(alone))
        for name, summary in (("median", statistics.median), ("longest", max))
    ]
