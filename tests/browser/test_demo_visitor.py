"""A visitor to the demo: by keyboard, on a tablet, and in either theme."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.browser.driver import Dashboard, running_server

# Streamlit's own menu nests its list items wrongly, and we cannot change its markup.
SERIOUS = """async () => {
    // Text that is still fading in has too little contrast.
    const passing = document.getAnimations().filter(each => each instanceof CSSTransition);
    await Promise.allSettled(passing.map(each => each.finished));
    const ours = {exclude: ['[data-testid=stSidebarNav]']};
    const {violations} = await axe.run(ours, {resultTypes: ['violations']});
    return violations.filter(found => ['serious', 'critical'].includes(found.impact))
        .flatMap(found => found.nodes.map(node => `${found.id}: ${node.html.slice(0, 200)}`));
}"""
CUT_OFF = """main => [main, ...main.querySelectorAll('*')]
    .filter(element => element === main || element.matches('p, label, button, h1, h2, h3, .stHtml')
        || getComputedStyle(element).textOverflow === 'ellipsis')
    .filter(element => element.clientWidth > 1 && element.checkVisibility())
    .filter(element => element.scrollWidth > element.clientWidth + 1
        || element.getBoundingClientRect().right > innerWidth + 1)
    .map(element => element.innerText.slice(0, 80))"""
BACKGROUNDS = {"dark": "rgb(18, 23, 30)", "light": "rgb(255, 255, 255)"}
SCREENS = ["Family", "Genotypes", "Options", "Patient view", "Documents", "Models"]
SCREENS += ["Cohort", "Score lab"]


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("visitor"), "--demo") as running:
        yield running


def tab_to(app, control):
    """Press Tab until the control has the focus."""
    expect(control).to_be_visible()
    for _ in range(80):
        app.page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            return app.page.keyboard
    raise AssertionError("The Tab key does not reach it")


def test_the_keyboard_alone_gets_a_result_a_tab_and_the_report(app):
    app.page.set_viewport_size({"width": 1024, "height": 768})
    tab_to(app, app.main.get_by_role("button", name="The models disagree")).press("Enter")
    expect(app.main).to_contain_text("whether her 5-year risk reaches 1.67%")
    report = app.settle().main.get_by_role("button", name="Report (PDF)")
    assert app.main.evaluate(CUT_OFF) == []
    with app.page.expect_download():
        tab_to(app, report).press("Enter")
    keyboard = tab_to(app, app.main.get_by_role("tab", name="5-year risk"))
    keyboard.press("ArrowRight")
    expect(app.main).to_contain_text("between today and each age")
    tab_to(app.settle(), app.main.get_by_role("link", name="Go to patient view")).press("Enter")
    expect(app.main).to_contain_text("Of 1,000 women like you")


def faults(app, heading):
    expect(app.main.get_by_role("heading", level=1)).to_contain_text(heading)
    found = app.settle().main.evaluate(CUT_OFF)
    for theme, background in BACKGROUNDS.items():
        app.page.emulate_media(color_scheme=theme)
        expect(app.page.get_by_test_id("stApp")).to_have_css("background-color", background)
        found += [f"{theme} {fault}" for fault in app.settle().page.evaluate(SERIOUS)]
    return found


def test_a_tablet_has_a_result_in_one_tap_and_nothing_cut_off_or_inaccessible(browser, server):
    """Upright and with the menu open, a tablet leaves a screen the least room."""
    with browser.new_context(viewport={"width": 768, "height": 1024}) as context:
        app = Dashboard(context.new_page(), server.url).open()
        app.page.evaluate(AXE_SCRIPT)
        found = {"Start": faults(app, "side by side")}
        app.click("The models disagree")
        expect(app.main.get_by_text("The models disagree on whether")).to_be_in_viewport()
        app.page.get_by_test_id("stExpandSidebarButton").click()
        expect(app.page.get_by_test_id("stSidebar")).to_be_in_viewport(ratio=1)
        found["Results"] = faults(app, "Results")
        for title in SCREENS:
            found[title] = faults(app.go(title), title.replace("Patient view", "Your breast"))
        found["History"] = faults(app.click("New patient"), "History")
        assert {title: each for title, each in found.items() if each} == {}
