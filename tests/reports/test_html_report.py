import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from prs_core.reports.html import Chart, Folded, Heading, Table, Text, html_report

MARKUP = "</script><b id=mine>&"


def test_users_text_stays_text_in_every_block():
    frame = pd.DataFrame({MARKUP: [MARKUP]})
    chart = go.Figure(go.Bar(x=[MARKUP], y=[1]))
    blocks = [Heading(MARKUP), Text(MARKUP), Table(frame, MARKUP), Chart(chart, MARKUP)]
    page = html_report(MARKUP, blocks)
    assert "<b id=mine>" not in page
    assert page.count("&lt;/script&gt;&lt;b id=mine&gt;&amp;") == 9


def test_folded_charts_bring_the_library_and_empty_folds_are_left_out():
    page = html_report("Report", [Folded(MARKUP, [Chart(go.Figure())]), Folded("Nothing", [])])
    assert page.count("<details><summary>&lt;/script&gt;") == page.count("<summary>") == 1
    assert len(page) > 1_000_000


def test_it_needs_no_other_file_and_repeats_exactly():
    blocks = [Chart(go.Figure(go.Bar(y=[1])))] * 2
    page = html_report("Report", blocks)
    assert page == html_report("Report", blocks)
    assert not re.search(r"<(script|link)[^>]* (src|href)=", page)
    assert "default-src 'none'" in page


def test_numbers_are_rounded_and_long_tables_say_that_they_are_cut():
    page = html_report("Report", [Table(pd.DataFrame({"x": [0.123456, np.nan, 12345.6] * 200}))])
    assert "<td>0.1235</td></tr>\n<tr><td>–</td></tr>\n<tr><td>12,346</td>" in page
    assert "The first 500 of 600 rows." in page
    assert "<script>" not in page
