import streamlit as st

st.title("validation")
