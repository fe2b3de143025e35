"""The sign-in screen, which stands before every other when the server has a list of users."""

import time
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.common.display import literal
from pages.common.hosting import mode
from pages.common.patient import visit_bar

# Streamlit's cookie lasts 30 days. An open tab is not cut off, which would lose its visit.
_OPENS_TABS_FOR_SECONDS = 12 * 3600


class _Admission:
    """Held in a session's state, so that it ends with the session."""


_admissions: WeakValueDictionary[str, _Admission] = WeakValueDictionary()


def is_admitted(session_id: str) -> bool:
    """Whether the session has passed the sign-in screen."""
    return session_id in _admissions


def admit() -> bool:
    """Whether this session may go on."""
    context = get_script_run_ctx()
    if context is None or not (_signed_in() and mode.current().admits(st.user.to_dict())):
        return False
    _admissions[context.session_id] = st.session_state.setdefault("admission", _Admission())
    return True


def _signed_in() -> bool:
    if not st.user.get("is_logged_in"):
        return False
    age = time.time() - float(str(st.user.get("iat", 0)))
    return "admission" in st.session_state or age < _OPENS_TABS_FOR_SECONDS


def screen() -> None:
    """The way in, or why there is none."""
    with st.container(horizontal_alignment="center"), st.container(border=True, width=480):
        if _signed_in():
            st.title("No access", anchor=False)
            st.write(
                f"You are signed in as {literal(st.user.get('email') or 'an unnamed account')}. "
                "That address is not on this server's list, or your provider has not verified "
                "it. Ask whoever runs the server."
            )
            st.button("Sign out", on_click=_sign_out, icon=":material/logout:")
        else:
            st.title("Sign in", anchor=False)
            st.write("This breast-risk server is open only to the people on its list.")
            st.button("Sign in", on_click=st.login, type="primary", icon=":material/login:")


def account(unsaved_work: bool) -> None:
    """Who is signed in, and the way out."""
    st.caption(f"Signed in as {literal(st.user['email'])}")
    if st.button("Sign out", icon=":material/logout:"):
        if unsaved_work:
            _confirm()
        else:
            _sign_out()
            st.stop()


@st.dialog("Discard the open visit and sign out?")
def _confirm() -> None:
    st.write("It has changes that are not saved. Save it from the Documents screen to keep them.")
    if st.button("Discard and sign out", type="primary", key=visit_bar.LEAVING):
        _sign_out()


def _sign_out() -> None:
    """No rerun may follow: it would drop the redirect that clears the cookie, if still unsent."""
    st.session_state.clear()
    st.logout()
