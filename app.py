import streamlit as st

from pages.common.navigation import main

app = st.App(main)
