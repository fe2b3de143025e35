import streamlit as st

st.title("family")
