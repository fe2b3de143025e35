"""What runs around every screen."""

import streamlit as st

from pages.common import screens, state, visit_bar
from prs_core.wording import NOTICE


def main() -> None:
    """Draw the frame and run the chosen screen."""
    st.set_page_config("breast-risk", screens.ASSETS / "icon.svg", "wide", 230)
    st.logo(screens.ASSETS / "logo.svg", size="large", icon_image=screens.ASSETS / "icon.svg")
    st.html(screens.ASSETS / "style.css")
    menu = {title: list(map(screens.page, names)) for title, names in screens.SECTIONS.items()}
    chosen = st.navigation(menu, expanded=True)
    with st.sidebar:
        st.caption(NOTICE)
        visit_bar.guard_reload()
    # The container is always there, so that the screen below keeps its place between runs.
    with st.container():
        if chosen.url_path in screens.SECTIONS["Patient"] or not state.current().is_blank:
            visit_bar.show()
    chosen.run()
