"""From a table as a user saves it to a cohort in which every row is accounted for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prs_core.errors import TableError
from prs_core.reports.validation import validation_report
from prs_core.sources import Upload
from prs_core.validation import flow
from prs_core.validation.analysis import Analysis, Plan
from prs_core.validation.entry import validate
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, codes_of, cohort_sheet, template, type_cohort
from prs_core.validation.study import Settings
from tests.validation.answers import COHORT, R

MINE = Layout(assess=False, risks=("r",))


def sheet_of(*lines):
    return cohort_sheet(Upload("women.csv", "\n".join(lines).encode()))


def test_mccarthys_rules_count_each_row_once_and_fill_the_missing_answers():
    sheet = sheet_of(
        "id,age,density,breast_cancer,implants,pathogenic_variant,biopsies,time,event",
        "kept,50,b,,,,,6,0",
        "biopsied,60,b,no,no,no,2,2,2",
        "both,39,b,yes,,,,6,0",
        "early,50,b,,,,,0.4,1",
        "implants,50,b,,yes,,,6,0",
        "old,85,b,,,,,6,0",
        "carrier,50,b,,,BRCA2,,6,0",
        "lost,50,b,,,,,4.9,0",
        "no-density,50,,,,,,6,0",
        "no-age,,b,,,,,6,0",
    )
    cohort = build_cohort(sheet, Layout(), rule_names=["mccarthy"])
    assert cohort.table.columns["id"][cohort.rows].tolist() == ["kept", "biopsied"]
    assert flow.flow(cohort.roll)["women"].tolist() == [10, *[1] * 8, 2]
    assert cohort.results()["excluded"].iloc[2] == "Breast cancer before entry"
    assert flow.problem_rows(cohort, {"cohort": cohort.roll})["row"].tolist() == list(range(4, 12))
    filled = flow.defaults(cohort).head(4).set_index("field")["women"].to_dict()
    assert filled == {
        "biopsies": 1,
        "biopsy_result": 1,
        "first_degree_relatives": 2,
        "menopause_age": 1,
    }
    assert cohort.assessment.women.history(1)["biopsy_result"] == "no_atypia"
    assert len(build_cohort(sheet, Layout()).rows) == 9


def test_no_default_contradicts_another_answer():
    sheet = sheet_of("id,age,density,postmenopausal,biopsy_result", "A,52,b,yes,benign")
    women = build_cohort(sheet, Layout(), rule_names=["mccarthy"]).assessment.women
    assert women.unknown("menopause_age")[0]
    assert women.unknown("biopsies")[0]
    assert not women.problems


def test_foreign_headings_and_codes_give_the_clean_result():
    clean = build_cohort(sheet_of("id,age,race,biopsies", "1,50,white,1", "2,60,black,"), Layout())
    sheet = sheet_of("Nr;Alter;Gruppe;Bx", "1;50;W;1", "2;60;B;99")
    headings = {"id": "Nr", "age": "Alter", "race": "Gruppe", "biopsies": "Bx"}
    table = type_cohort(sheet, Layout(headings=headings))
    assert [(c.text, c.meaning) for c in codes_of(table, "race")] == [("B", None), ("W", None)]
    assert [(c.text, c.meaning) for c in codes_of(table, "biopsies")] == [("99", "99")]
    codes = {"race": {"W": "white", "B": "black"}, "biopsies": {"99": "unknown"}}
    mapped = build_cohort(sheet, Layout(headings=headings, codes=codes))
    assert mapped.risks["gail"].tolist() == clean.risks["gail"].tolist()


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("r", ["0.0167", "0.005"]), ("r", ["1.67%", "0.5 %"]), ("r (%)", ["1,67", "0,5%"])],
)
def test_risks_as_proportions_or_marked_percentages(heading, cells):
    sheet = sheet_of(f"case;{heading}", *(f"1;{cell}" for cell in cells))
    cohort = build_cohort(sheet, Layout(assess=False, risks=(heading,)))
    assert cohort.risks[heading].tolist() == [0.0167, 0.005]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["time,event,r", "6,0,0.8", "6,1,1.9"], "row 3.*put a % sign"),
        (["time,event,r", "30,0,0.1", "72,1,0.1"], "row 3.*not months or days"),
        (["time,status,r", "6,1,0.1", "3,2,0.1"], "every woman had cancer or died"),
        (["time,event,r", "6,0,0.1", "3,3,0.1"], "row 3, column “event” holds “3”"),
        (["case,r", "1,0.1", "2,0.1"], "row 3, column “case” holds “2”"),
        (["id,case,r", "7,1,0.1", "7,0,0.1"], "more than one row"),
        (["case,r", "1,", "0,"], "“r” is empty"),
    ],
)
def test_a_column_whose_meaning_is_in_doubt_is_refused(lines, message):
    with pytest.raises(TableError, match=message):
        build_cohort(sheet_of(*lines), MINE)


@pytest.mark.parametrize(
    ("subtype", "status"),
    [
        *((s, "positive") for s in ("ER+", "ER/PR+HER2−", "HR+/HER2-", "er_positive", "Luminal B")),
        *(
            (s, "negative")
            for s in ("ER-", "ER/PR/HER2−", "ERPR−HER2+", "TNBC", "ER-negative", "ER-/PR+")
        ),
        *((s, None) for s in ("HER2+", "HER2-negative", "other", "unknown")),
    ],
)
def test_er_status_is_read_from_the_subtype(subtype, status):
    found = build_cohort(sheet_of("case,subtype,r", f"1,{subtype},0.1"), MINE).outcomes.er_status
    assert found.tolist() == [status] if status else found.isna().all()


def test_a_column_used_only_for_groups_may_have_any_codes():
    sheet = sheet_of("case,race,Site,r", "1,7,north,0.1", "0,9,North. ,0.1", "0,,South,0.1")
    columns = build_cohort(sheet, MINE).columns
    assert columns.grouping("race").categories.tolist() == ["7", "9"]
    assert columns.grouping(columns.resolve("SITE")).tolist() == ["north", "north", "South"]


def test_the_template_is_read_without_a_question():
    headings = list(template().columns)
    table = type_cohort(sheet_of(",".join(headings), "1,50" + "," * (len(headings) - 2)), Layout())
    assert not table.unused
    assert not table.problems


@pytest.mark.parametrize(
    ("dropped", "asked"), [(["time", "event"], "follow_up_years"), (["event"], "outcome")]
)
def test_case_control_data_gets_no_absolute_calibration(dropped, asked):
    table = COHORT.assign(case=COHORT["event"] == 1).drop(columns=dropped)
    tables = validate(table, risks="risk_a", by=[], bootstrap=20)
    assert set(tables["metrics"]["metric"]) == {"auc", "tpr", "fpr", "auc_delong"}
    assert tables["calibration"].empty
    assert tables["decision_curve"].empty
    assert f"--column {asked}=" in tables["settings"]["value"].iloc[-1]


def test_a_followed_cohort_keeps_its_calibration_however_many_cases_it_has():
    clinic = pd.DataFrame({"time": [2, 7, 7, 7] * 50, "event": [1, 0, 0, 0] * 50, "r": 0.02})
    ever = clinic.rename(columns={"event": "case"})
    for table, columns in ((clinic, {}), (ever, {"outcome": "case"})):
        tables = validate(table, risks="r", columns=columns, bootstrap=0)
        ratio = tables["metrics"].query("metric == 'observed_expected'")["estimate"].item()
        assert ratio == pytest.approx(0.25 / 0.02)
        assert "incidence is 25" in tables["settings"]["value"].iloc[-1]


@pytest.mark.parametrize(
    ("heading", "cells", "message"),
    [("r %", "0.018 0.009", "look like proportions"), ("r", "1.8% 0.9", "row 3")],
)
def test_risks_that_may_be_a_hundred_times_off_are_refused(heading, cells, message):
    sheet = sheet_of(f"case,{heading}", *(f"1,{cell}" for cell in cells.split()))
    with pytest.raises(TableError, match=message):
        build_cohort(sheet, Layout(assess=False, risks=(heading,)))


@pytest.mark.parametrize("heading", ["event", "case"])
def test_an_outcome_that_is_blank_for_every_control_is_refused(heading):
    with pytest.raises(TableError, match="filled in only for the cases"):
        build_cohort(sheet_of(f"time,{heading},r", "2,1,0.1", "7,,0.1"), MINE)


@pytest.mark.parametrize(
    ("heading", "alive", "dead"),
    [("Died", 0, 1), ("Vital status", "Alive", "Deceased"), ("Date of death", "", "3.4.2019")],
)
def test_deaths_in_a_column_of_their_own_compete_with_cancer(heading, alive, dead):
    event = COHORT["event"]
    died = (event == 2) | ((event == 1) & (COHORT.index % 2 == 0))  # some after their cancer
    apart = COHORT.assign(event=event == 1, **{heading: died.map({True: dead, False: alive})})
    metrics = validate(apart, risks="risk_a", by=[], bootstrap=0)["metrics"].set_index("metric")
    assert metrics["estimate"]["observed_expected"] == pytest.approx(
        R["oe_aalen_johansen", "risk_a"]["ratio"]
    )


@pytest.mark.parametrize(
    ("heading", "message"),
    [("vital_status", "must be alive or dead.*--code"), ("death_any", "“death_any” may")],
)
def test_deaths_that_cannot_be_read_stop_the_validation(heading, message):
    with pytest.raises(TableError, match=message):
        build_cohort(sheet_of(f"time,event,{heading},r", "2,1,0,0.1", "3,0,1,0.1"), MINE)


def test_a_column_that_changes_who_gets_a_risk_is_not_overlooked():
    with pytest.raises(TableError, match="“LCIS” could change who gets a risk"):
        build_cohort(sheet_of("id,age,LCIS", "A,50,yes"), Layout())


def test_rows_without_an_outcome_or_a_risk_are_counted_and_change_nothing():
    extra = COHORT.head(3).assign(id=[-1, -2, -3], event=[np.nan, 1, 1], time=[6, -1, 2])
    table = pd.concat([COHORT, extra.assign(risk_b=[0.1, 0.1, np.nan])], ignore_index=True)
    tables = validate(table, risks=["risk_a", "risk_b"], by=[], bootstrap=0)
    steps = tables["flow"].query("of == 'risks' and kind == 'excluded'")
    assert dict(steps[["step", "women"]].to_numpy()) == {
        "No usable outcome": 2,
        "No risk from risk_b": 1,
    }
    assert tables["metrics"]["estimate"].iloc[0] == pytest.approx(R["time_auc_5y", "risk_a"]["auc"])


def test_small_and_empty_groups_say_so():
    ward = np.where(COHORT.index < 200, "small", "large")
    table = COHORT.assign(
        ward=np.where((COHORT.index > 4900) & (COHORT["event"] == 0), "well", ward)
    )
    tables = validate(table, risks="risk_a", scores="prs", by="ward", bootstrap=50)
    metrics = tables["metrics"].merge(tables["metric_notes"], how="left")
    areas = metrics.query("metric == 'auc'").set_index("group")
    assert areas.loc["ward=well", "estimate"].isna().all()
    assert (areas.loc["ward=well", "note"] == "Undefined. There are no cases.").all()
    assert areas.loc["ward=small", "note"].str.startswith("Few cases").all()
    assert areas.loc["ward=large", "note"].isna().all()


def test_a_groups_figures_are_those_of_its_women_alone():
    grouped = validate(COHORT, risks="risk_a", by="site", bootstrap=0)["metrics"]
    alone = validate(COHORT[COHORT["site"] == "B"], risks="risk_a", by=[], bootstrap=0)["metrics"]
    assert grouped.query("group == 'site=B'")["estimate"].tolist() == pytest.approx(
        alone["estimate"].head(5).tolist()
    )


def test_each_er_status_is_compared_with_all_the_controls():
    case = (COHORT["event"] == 1).to_numpy()
    table = COHORT[["prs"]].assign(case=case, er=np.where(COHORT.index % 3, "positive", "negative"))
    both = validate(table, scores="prs")["metrics"].query("group == 'er_status=negative'")
    alone = validate(table[~case | (table["er"] == "negative")].drop(columns="er"), scores="prs")[
        "metrics"
    ]
    assert both["estimate"].tolist() == pytest.approx(alone["estimate"].tolist(), nan_ok=True)


@pytest.mark.parametrize("rows", [1, 2, 12, 60])
def test_a_tiny_cohort_gives_reasons_and_no_error(rows):
    table = COHORT.sort_values("event", key=lambda event: event != 1).iloc[
        [0, *range(-rows + 1, 0)]
    ]
    cohort = build_cohort(cohort_sheet(table), Layout(risks=("risk_a",), scores=("prs",)))
    analysis = Analysis(cohort, Plan(Settings(replicates=20), adjust=["age"]))
    assert len(analysis.tables()["metric_notes"]) == len(analysis.tables()["metrics"])
    assert "Every row accounted for" in validation_report(analysis)


def test_resampling_one_column_at_a_time_changes_no_figure():
    cohort = build_cohort(cohort_sheet(COHORT), Layout(assess=False, risks=("risk_a", "risk_b")))
    risks = Analysis(cohort, Plan(Settings(replicates=40))).risks
    runs = [risks.resampled(grouping) for grouping in ("all", *risks.groupings)]
    piecemeal = pd.concat([run.metrics(0.03) for run in runs], ignore_index=True)
    pd.testing.assert_frame_equal(piecemeal, risks.resampled().metrics(0.03), check_exact=True)
    piecemeal = np.concatenate([run.comparisons["p_bonferroni"] for run in runs])
    assert sorted(piecemeal) == sorted(risks.resampled().comparisons["p_bonferroni"])


def test_a_moved_threshold_gives_what_a_new_analysis_would_without_a_new_run():
    cohort = build_cohort(cohort_sheet(COHORT), Layout(assess=False, risks=("risk_a", "risk_b")))
    moved, fresh = (
        Analysis(cohort, Plan(Settings(cut, 40), by=[])).risks for cut in (0.0167, 0.05)
    )
    before, run, _ = moved.metrics, moved.resampled(), moved.curve("decision_curve")
    moved.move_threshold(0.05)
    assert moved.resampled() is run
    assert not moved.metrics.equals(before)
    assert moved.metrics.equals(fresh.metrics)
    assert moved.curve("decision_curve").equals(fresh.curve("decision_curve"))


def test_one_foreign_number_puts_all_of_a_choices_numbers_in_doubt():
    table = type_cohort(
        sheet_of("time,event,r", "6,1,0.1", "2,2,0.1", "3,3,0.1", "4,death,0.1"), MINE
    )
    assert [code.meaning for code in codes_of(table, "outcome")] == [None, None, None, "death"]


def test_outcomes_numbered_one_and_two_are_asked_about():
    sheet = sheet_of("time,event,r", "6,1,0.1", "2,2,0.1")
    assert [code.meaning for code in codes_of(type_cohort(sheet, MINE), "outcome")] == [None, None]
    explained = replace(MINE, codes={"outcome": {"1": "none", "2": "cancer"}})
    assert build_cohort(sheet, explained).outcomes.case.tolist() == [False, True]


def test_an_answer_is_counted_as_assumed_only_by_the_models_that_gave_a_risk():
    cohort = build_cohort(sheet_of("id,age,density", "A,50,", "B,50,c"), Layout())
    assumed = flow.defaults(cohort).set_index("field")["women"]
    assert ("density" in assumed, assumed["biopsies"]) == (False, 2)


def test_a_family_history_that_no_model_reads_is_pointed_out():
    [note] = build_cohort(sheet_of("id,age,Family history", "1,50,yes"), Layout()).notes
    assert "first_degree_relatives" in note


@pytest.mark.parametrize("options", [{"adjust": "age"}, {"rules": "age-40-84"}])
def test_a_mistyped_cell_is_refused_where_its_column_is_used(options):
    table = COHORT.head(40).astype({"age": str})
    table.loc[3, "age"] = "#DIV/0!"
    with pytest.raises(TableError, match="“age” holds “#DIV/0!”"):
        validate(table, scores="prs", **options)
