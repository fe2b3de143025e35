"""A browser for the benchmarks, and a clock inside it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM_FLAGS, Dashboard

# From the next click or chosen file to the first frame after the last script run has been drawn.
_STOPWATCH = """() => {
    const watch = window.stopwatch = {began: null, ended: null, busy: false};
    for (const name of ['pointerup', 'change'])
        addEventListener(name, () => watch.began ??= performance.now(), true);
    watch.observer = new MutationObserver(() => {
        const busy = !document.querySelector('[data-test-script-state=notRunning]')
            || !!document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
        if (watch.busy && !busy) requestAnimationFrame(() => watch.ended = performance.now());
        watch.busy = busy;
    });
    watch.observer.observe(document.body, {subtree: true, childList: true, attributes: true});
}"""


@contextmanager
def opened_browser():
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


def tab(browser, url):
    """In a context of its own, and not yet opened."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.on("dialog", lambda asking: asking.accept())  # about leaving unsaved work
    return Dashboard(page, url)


def seconds_on_screen(app, action):
    """How long a user waits for all that an action causes, without the driver's own delays."""
    app.page.evaluate(_STOPWATCH)
    action()
    app.settle().page.evaluate("stopwatch.observer.disconnect()")
    problems = app.main.get_by_test_id("stAlertContentError").all_inner_texts()
    assert not problems, problems
    return app.page.evaluate("(stopwatch.ended - stopwatch.began) / 1000")
