import streamlit as st

st.title("cohort")
