"""What runs around every screen."""

import streamlit as st

from pages.common import screens, state
from pages.common.hosting import mode, sign_in, warm_up
from pages.common.patient import visit_bar
from prs_core.wording import NOTICE

_DEMO = (
    ":orange-badge[Demo] :small[Try the synthetic examples or type made-up answers. Enter no real "
    "patient's data. Files cannot be opened here.]"
)
# A click that also ends the typing of a threshold or a code would get the table for the old one.
_NO_STALE_DOWNLOAD = """<style>
body:has(:is([data-testid="stNumberInput"], [data-testid="stTextInput"]) input:focus)
  [data-testid="stDownloadButton"] { pointer-events: none; opacity: 0.5; }
[data-testid="stApp"]:not([data-test-script-state="notRunning"])
  [data-testid="stDownloadButton"] { pointer-events: none; }
</style>"""


def main() -> None:
    """Draw the frame and run the chosen screen."""
    st.set_page_config("breast-risk", screens.ASSETS / "icon.svg", "wide", 230)
    st.logo(screens.ASSETS / "logo.svg", size="large", icon_image=screens.ASSETS / "icon.svg")
    st.html(screens.ASSETS / "style.css")
    serving = mode.current()
    menu = {title: list(map(screens.page, names)) for title, names in screens.SECTIONS.items()}
    admitted = not serving.allowed or sign_in.admit()
    chosen = st.navigation(menu, position="sidebar" if admitted else "hidden", expanded=True)
    if not admitted:
        visit_bar.guard_reload()
        sign_in.screen()
        return
    # Only a session's first sight of the start screen needs none of the heavy libraries.
    if chosen.url_path or "arrived" in st.session_state:
        warm_up.finish()
    st.session_state["arrived"] = True
    with st.sidebar:
        if serving.allowed:
            sign_in.account(state.has_unsaved_work())
        st.caption(NOTICE)
        visit_bar.guard_reload()
    # The container is always there, so that the screen below keeps its place between runs.
    with st.container():
        if serving.demo:
            st.markdown(_DEMO)
        if chosen.url_path in screens.SECTIONS["Patient"] or not state.current().is_blank:
            visit_bar.show()
    if chosen.url_path in screens.SECTIONS["Research"]:
        st.html(_NO_STALE_DOWNLOAD)
    chosen.run()
    warm_up.hurry()
