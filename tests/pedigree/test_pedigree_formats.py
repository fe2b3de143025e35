from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from prs_core.errors import InputError, PedigreeError
from prs_core.fields.kinds import NEVER
from prs_core.pedigree import checks
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import GeneTest, Pedigree, Person
from prs_core.pedigree.formats import (
    canrisk_bytes,
    canrisk_losses,
    patient_answers,
    read_families,
    table_bytes,
    visit_canrisk,
)
from prs_core.sources import Upload
from tests.pedigree.builders import family, pedigrees

EXPECTED = Pedigree(
    (
        Person("1", "female", "2", "3", age=40, ancestry="ashkenazi"),
        Person("2", "male", dead=True),
        Person(
            "3",
            "female",
            age=66,
            breast_age=41,
            contralateral_age=50,
            ovarian_age="unknown",
            tests=(GeneTest("BRCA1", "positive"), GeneTest("BRCA2", "negative")),
            er="negative",
            her2="positive",
        ),
    ),
    "1",
)
TABLE = """family,id,father,mother,sex,counselee,age,dead,ancestry,breast_age,contralateral_age,\
ovarian_age,brca1,brca2,er,her2
A,1,2,3,F,yes,40,,ashkenazi,,,,,,,
A,2,,,M,,,yes,,,,,,,,
A,3,,,F,,66,,,41,50,unknown,pos,neg,neg,pos
"""
BAYESMENDEL = """"","ID","Gender","FatherID","MotherID","AffectedBreast","AffectedOvary",\
"AgeBreast","AgeOvary","AgeBreastContralateral","Twins","ethnic","Death","AgeDeath","BRCA1",\
"BRCA2","ER","HER2"
"1",1,0,2,3,0,0,40,40,0,0,"AJ",0,NA,0,0,0,0
"2",2,1,0,0,NA,0,1,NA,0,0,NA,1,NA,0,0,0,0
"3",3,0,0,0,2,1,41,NA,50,0,NA,0,66,1,2,2,1
"""
SHARED = (
    "A NA 1 1 2 3 F 0 0 40 0 0 0 0 0 0 1",
    "A NA 0 2 0 0 M 0 1 0 0 0 0 0 0 0 0",
    "A NA 0 3 0 0 F 0 0 66 0 41 50 AU 0 0 0",
)


def canrisk(version="2.0", header="", genes=9):
    ends = ["0:0 " * genes + "0:0:0:0:0"] * 2 + ["S:P S:N " + "0:0 " * (genes - 2) + "N:0:P:0:0"]
    rows = "\n".join(map(" ".join, zip(SHARED, ends, strict=True)))
    return f"##CanRisk {version}\n{header}##FamID Name Target\n{rows}\n"


BOADICEA = "BOADICEA import pedigree file format 4.0\nFamID Name Target\n" + "\n".join(
    [SHARED[0] + " 0" * 15, SHARED[1] + " 0" * 15, SHARED[2] + " S P S N 0 0 0 0 0 0 N 0 P 0 0"]
)


def read(text, encoding="utf-8"):
    return read_families(
        Upload("A.txt", text if isinstance(text, bytes) else text.encode(encoding))
    )


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", ";").upper(),
        "Our clinic\n\n" + TABLE.replace("unknown", "?").replace(",F,", ",female,"),
        TABLE.replace("A,1,2,3", "A,1,2.0,3.0")
        .replace("A,2,,", "A,2,0,0")
        .replace("A,3,,", "A,3,NA,NA"),
        TABLE.replace("family,", "").replace("A,", ""),
        TABLE.replace("ashkenazi,,,", "ashkenazi,0,NA,no"),
        BAYESMENDEL,
        canrisk("1.0", genes=8),
        canrisk("2"),
        canrisk("3.0").replace(" ", "\t").replace("\n", "\r\n\r\n"),
        canrisk("4", genes=10).replace("\n", "\t\t\r").lower().replace("a na", "A NA"),
        BOADICEA,
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_format_and_spelling_gives_the_same_family(text, encoding):
    families = read(text, encoding)
    assert list(families.ids) == ["A"]
    assert families.pedigree(0) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("41,50", "70,71"), "A.txt, family A: the age of person 3 at breast cancer"),
        (TABLE.replace("A,1,2,3", "A,1,2,9"), "the mother of person 1, 9, is not in the family"),
        (TABLE.replace("F,yes", "F,"), "exactly one person must be marked as the counselee"),
        (TABLE.replace("counselee", "x"), "no column “counselee”"),
        (TABLE.replace("ovarian_age", "ovary"), "“ovary” may hold history that matters"),
        (TABLE.replace("ovarian_age", "oc"), "“oc” may hold history that matters"),
        (TABLE.replace("brca1", "mlh1"), "“mlh1” may hold history that matters"),
        (TABLE.replace(",pos,neg", ",1,2"), "row 4, column “brca1” holds “1”"),
        (TABLE.replace(",pos,neg", ",-,neg"), "row 4, column “brca1” holds “-”"),
        (TABLE.replace(",M,", ",1,"), "row 3, column “sex” holds “1”"),
        (TABLE.replace("A,2,", ",2,"), "row 3: the family's id is missing"),
        (BAYESMENDEL.replace('"AJ"', '"Other"'), "column “ethnic” holds “Other”"),
        (BAYESMENDEL.replace("AffectedOvary", "AffOvary"), "no column “AffectedOvary”"),
        (canrisk("5"), "line 1: only CanRisk versions 1 to 4"),
        (canrisk("4"), "line 3: 27 cells where this version has 28"),
        (canrisk().replace("S:P", "S:0"), "line 5: BRCA1 must be 0:0, or a type"),
        (canrisk().replace("AU", "x"), "line 5: OC must be an age"),
        (canrisk().replace(" M ", " U "), "line 4: Sex must be F or M, not “U”"),
        (canrisk().replace("N:0:P:0:0", "N:0"), "line 5: the tumour markers must be five"),
        (canrisk(header="##height=5'4\n"), "family A: ##height must be a number from 100 to 220"),
        (canrisk(header="##PRS_BC=1.8\n"), "##PRS_BC must have the form"),
        (canrisk(header="##mht_use=Y\n"), "##mht_use must be one of N, F, E, C"),
        ("##CanRisk 4\n##BMI=22\n", "lists nobody"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_fix(text, message):
    with pytest.raises(InputError) as error:
        read(text)
    assert message in str(error.value)


def test_families_may_be_interleaved_and_an_impossible_one_costs_only_itself():
    heading, *rows = TABLE.splitlines()
    wrong = [row.replace("A,", "007,").replace("41,50", "70,71") for row in rows]
    families = read(
        "\n".join([heading, *(row for pair in zip(wrong, rows, strict=True) for row in pair)])
    )
    assert list(families.ids) == ["007", "A"]
    assert [bool(problem) for problem in checks.problems(families)] == [True, False]
    assert families.pedigree(1) == EXPECTED


@pytest.mark.parametrize("blank", [" ", "\t"])
def test_a_table_as_rs_write_table_writes_it(blank):
    text = BAYESMENDEL.removeprefix('"",').replace(",", blank)
    assert read(text).pedigree(0) == EXPECTED
    for wrong in (text.replace(f"41{blank}NA", "41"), text.replace("41", f"41{blank}41")):
        with pytest.raises(PedigreeError, match="the rows differ in length"):
            read(wrong)


def test_bayesmendels_age_at_death_adds_no_healthy_years():
    text = BAYESMENDEL.replace("2,1,0,0,NA,0,1,NA,0,0,NA,1,NA", "2,1,0,0,0,0,60,60,0,0,NA,1,85")
    assert read(text).pedigree(0)["2"].age == 60


def test_false_is_not_a_mark_of_twins():
    heading, *rows = TABLE.splitlines()
    text = "\n".join([f"{heading},twin", *(f"{row},FALSE" for row in rows)])
    assert read(text).pedigree(0) == EXPECTED


def test_header_values_belong_to_the_family_below_them():
    header = (
        "##Menarche=12\n##parity=0\n##menopause=N\n##OC_use=F:<1\n##mht_use=E\n##BMI=NA\n"
        "##birads=3\n"
        "##ethnicity=Asian or Asian British;Chinese\n##PRS_BC=alpha=0.45, beta=-1.5\n"
        "##TL=N\n##note\n"
    )
    second = canrisk("4;OVARY2=y;MAST2=y", "##height=160.5\n", genes=10).replace("A NA", "B NA")
    families = read(canrisk(header=header) + second)
    assert [patient_answers(header) for header in families.headers] == [
        {
            "menarche_age": 12,
            "births": 0,
            "first_birth_age": NEVER,
            "menopause_age": NEVER,
            "contraceptive_use": "former",
            "hormone_therapy": "current_estrogen",
            "density": "c",
            "race": "chinese",
            "prs_z": -1.5,
        },
        {"height_cm": 160.5},
    ]
    assert families.pedigree(0) == EXPECTED
    operated = replace(EXPECTED["1"], oophorectomy_age="unknown", mastectomy_age="unknown")
    assert families.pedigree(1) == EXPECTED.with_person(operated)
    assert read(canrisk_bytes(families)).headers == families.headers


@given(pedigrees(most=6))
def test_our_table_holds_everything(pedigree):
    assert read(table_bytes(Families.of({"A": pedigree}))).pedigree(0) == pedigree


@pytest.mark.parametrize("name", ["Łęcka Nguyễn", "=1+1", '<b>"x", y</b>', "NA", "3.0"])
def test_names_survive_our_table(name):
    pedigree = family(mother={"name": name})
    written = table_bytes(Families.of({"A": pedigree}))
    assert b",=" not in written
    assert read(written).pedigree(0) == pedigree


@given(pedigrees(most=6))
def test_canrisk_keeps_all_but_its_stated_losses(pedigree):
    again = read(canrisk_bytes(Families.of({"A": pedigree}))).pedigree(0)
    losses = " ".join(canrisk_losses(pedigree))
    assert again.counselee == pedigree.counselee
    assert all(len(person.parents) != 1 for person in again.people)
    for person in pedigree.people:
        kept = again[person.id]
        assert set(person.parents) <= set(kept.parents)
        assert set(kept.tests) <= set(person.tests)
        assert all(
            f"the {test.result} result" in losses for test in set(person.tests) - set(kept.tests)
        )
        assert not person.mastectomy_age or "removal of both breasts" in losses
        others = ("father", "mother", "tests", "test_order", "ancestry", "twin")
        lost = {
            name: getattr(person, name) for name in (*others, "mastectomy_age", "oophorectomy_age")
        }
        assert replace(kept, **lost) == person


def test_a_visit_is_written_within_the_limits_of_the_canrisk_service():
    people = (
        Person("the patient", "female", mother="000", age=40, name="Łęcka Nguyễn", twin="x y"),
        Person("1", "female", mother="000", age=40, twin="x y"),
        Person("000", "female", age=70, dead=True, tests=(GeneTest("TP53", "positive"),)),
    )
    pedigree = Pedigree(people, "the patient")
    history = {"age": 40.0, "first_birth_age": NEVER, "bmi": 22.5, "race": "black", "biopsies": 1.0}
    written = visit_canrisk(pedigree, history | {"hormone_therapy": "current_combined"}, 2027)
    lines = written.decode("ascii").splitlines()
    assert lines[:5] == [
        *("##CanRisk 4", "##BMI=22.5", "##parity=0", "##mht_use=C"),
        "##ethnicity=Black or Black British",
    ]
    rows = np.array([line.split("\t") for line in lines[6:]])
    assert rows.shape == (4, 28)
    assert list(rows[0, :11]) == [
        "family",
        "eckaNguy",
        "1",
        "3",
        "2",
        "4",
        "F",
        "1",
        "0",
        "40",
        "1987",
    ]
    assert "mother: the positive result in TP53" in canrisk_losses(pedigree)[0]
