import streamlit as st

from pages.common.hosting import server
from pages.common.navigation import main

app = st.App(main, middleware=server.safeguards(), lifespan=server.lifespan)
