import streamlit as st

st.title("genotypes")
