"""The patient's fields, in the order of the template."""

from prs_core import data
from prs_core.fields.kinds import NEVER, YES_NO, Choice, Field, Number, Option, Text


def _spelt(spellings: str) -> tuple[str, ...]:
    return tuple(spellings.split("|"))


def _populations() -> tuple[Option, ...]:
    # The rates of 2000 to 2017 serve only to reproduce Gao 2022.
    return tuple(
        Option(row["population"], row["label"], offered="2000_2017" not in row["population"])
        for row in data.rows("rates/populations")
    )


_RACES = (
    Option(
        "white",
        "White, non-Hispanic",
        _spelt("caucasian|non-Hispanic white|NH white|white or caucasian"),
    ),
    Option(
        "black",
        "Black or African American",
        _spelt("African American|Black/African American|non-Hispanic black|NH black"),
    ),
    Option("hispanic_us_born", "Hispanic, born in the US", ("US-born Hispanic",)),
    Option("hispanic_foreign_born", "Hispanic, born outside the US", ("foreign-born Hispanic",)),
    Option(
        "hispanic",
        "Hispanic, birthplace not known",
        _spelt("latina|latino|Hispanic or Latino|Hispanic or Latina|Hispanic/Latina")
        + _spelt("Hispanic/Latino"),
    ),
    Option("chinese", "Chinese", ("Chinese American",)),
    Option("japanese", "Japanese", ("Japanese American",)),
    Option("filipino", "Filipino", _spelt("Filipino American|Filipina")),
    Option("other_asian", "Other Asian", _spelt("other Asian American|Korean|Vietnamese")),
    Option(
        "asian",
        "Asian, group not known",
        _spelt("Asian American|Asian/Pacific Islander|Asian or Pacific Islander"),
    ),
    Option("hawaiian", "Native Hawaiian"),
    Option("other_pacific_islander", "Other Pacific Islander", ("Pacific Islander",)),
    Option(
        "native_american",
        "American Indian or Alaska Native",
        _spelt("American Indian|Alaska Native|American Indian/Alaska Native|AIAN"),
    ),
    Option("other", "Other or mixed", _spelt("mixed|multiracial|other/unknown|other or unknown")),
    Option(
        "native_american_or_unknown",
        "American Indian, Alaska Native, other or unknown",
        offered=False,
    ),
)

_GENES = "BRCA1|BRCA2|PALB2|CHEK2|ATM|BARD1|BRIP1|RAD51C|RAD51D|TP53|PTEN|CDH1|STK11|NF1"
_GENE_SYMBOL = r"(?i)(?!brca|no)[a-z]{2,6}\d[a-z\d]{0,2}"
_VARIANTS = (
    Option(
        "no",
        "None known",
        _spelt("n|0|false|none|negative|neg|not tested|untested|VUS|uncertain significance"),
    ),
    *(
        Option(gene, gene, (f"{gene}+", f"{gene} positive", f"{gene} carrier"))
        for gene in _spelt(_GENES)
    ),
    Option("BRCA1+BRCA2", "BRCA1 and BRCA2"),
    Option("other", "Another gene", _spelt("APC|MUTYH|NBN|EPCAM"), pattern=_GENE_SYMBOL),
    Option("yes", "Yes, gene not known", _spelt("y|1|true|positive|pos|BRCA|BRCA1/2|BRCA1/BRCA2")),
)

_COUNTS = {"none": 0, "no": 0, "zero": 0, "one": 1, "two": 2, "three": 3, "3+": 3, "3 or more": 3}
_COUNTS_TO_TWO = _COUNTS | dict.fromkeys(_spelt("2+|>=2|≥2|2 or more|two or more"), 2)
_NOT_HAPPENED = dict.fromkeys(_spelt("none|no|never|not yet"), NEVER)
_NEVER_USED = Option("never", "Never", _spelt("no|n|none"))
_FORMERLY_USED = Option("former", "In the past", _spelt("past|previous|formerly"))

ID = Text(
    "id",
    "Patient id",
    help="Her id, kept as text. Genotypes and pedigrees join on it.",
    spellings=_spelt("patient|sample id|subject id|participant id|study id|record id|MRN|IID"),
    required=True,
    unique=True,
)

AGE = Number(
    "age",
    "Age",
    unit="years",
    low=1,
    high=120,
    help="Her age today, or at the start of follow-up.",
    spellings=_spelt("current age|age at baseline|baseline age|age at entry|age at mammogram"),
    required=True,
)

HISTORY: tuple[Number | Choice, ...] = (
    AGE,
    Choice(
        "race",
        "Race and ethnicity",
        options=_RACES,
        help="As she reports it. It selects cancer and death rates, and is a separate question "
        "from the genetic ancestry that places her polygenic score.",
        spellings=_spelt("race/ethnicity|ethnicity|ethnic group"),
    ),
    Choice(
        "population",
        "Population rates",
        options=_populations(),
        help="Whose incidence and death rates the polygenic score and iCARE-Lit use. If empty, "
        "those of US women of her race.",
    ),
    Number(
        "menarche_age",
        "Age at first period",
        unit="years",
        low=1,
        high=90,
        usual=(7, 20),
        probes=(10, 11, 12, 13, 14, 15, 16),
        help="Her age at menarche.",
        spellings=_spelt("menarche|age at menarche|age menarche"),
    ),
    Number(
        "first_birth_age",
        "Age at first birth",
        unit="years",
        low=5,
        high=90,
        usual=(12, 55),
        never="No live birth",
        words=_NOT_HAPPENED | dict.fromkeys(_spelt("nulliparous|no birth|no births"), NEVER),
        probes=(18, 20, 25, 30, NEVER),
        help="Her age at her first live birth.",
        spellings=_spelt("first birth|age first birth|age at first live birth|first live birth"),
    ),
    Number(
        "births",
        "Live births",
        low=0,
        high=25,
        whole=True,
        words=_COUNTS | {"nulliparous": 0},
        probes=(0, 1, 2, 3),
        help="How many live births she has had.",
        spellings=_spelt("parity|number of births|n births|children"),
    ),
    Number(
        "menopause_age",
        "Age at menopause",
        unit="years",
        low=10,
        high=75,
        never="No menopause yet",
        words=_NOT_HAPPENED | {"premenopausal": NEVER},
        probes=(39, 40, 45, 50, 55),
        help="Her age when her periods stopped for good.",
        spellings=_spelt("menopause|age menopause"),
    ),
    Choice(
        "postmenopausal",
        "Past menopause",
        options=YES_NO,
        help="Whether her periods have stopped for good. Needed only if the age is not known.",
    ),
    Number(
        "biopsies",
        "Breast biopsies",
        low=0,
        high=50,
        whole=True,
        words=_COUNTS_TO_TWO,
        probes=(0, 1, 2),
        help="How many breast biopsies with a benign result she has had.",
        spellings=_spelt("n biopsies|num biopsies|number of biopsies|biopsy count|prior biopsies"),
    ),
    Choice(
        "biopsy_result",
        "Biopsy finding",
        options=(
            Option("no_atypia", "No atypia, details not known", ("benign",)),
            Option("non_proliferative", "Non-proliferative"),
            Option("proliferative_without_atypia", "Proliferative without atypia"),
            Option(
                "atypical_hyperplasia",
                "Atypical hyperplasia",
                _spelt("atypia|proliferative with atypia|ADH|ALH"),
            ),
            Option("lcis", "LCIS", ("lobular carcinoma in situ",)),
        ),
        help="The most serious finding of any biopsy. LCIS is lobular carcinoma in situ.",
        not_applicable=_spelt("none|no biopsy|not applicable"),
        spellings=_spelt("biopsy results|biopsy diagnosis"),
    ),
    Choice(
        "density",
        "Breast density",
        options=(
            Option("a", "a: almost entirely fatty", _spelt("1|fatty|almost entirely fatty")),
            Option("b", "b: scattered", _spelt("2|scattered|scattered fibroglandular")),
            Option("c", "c: heterogeneously dense", _spelt("3|heterogeneously dense")),
            Option("d", "d: extremely dense", _spelt("4|extremely dense")),
        ),
        help="BI-RADS density from her mammogram report, a to d or 1 to 4. It is not the BI-RADS "
        "assessment, which runs from 0 to 6.",
        spellings=_spelt("BI-RADS density|mammographic density"),
    ),
    Number(
        "first_degree_relatives",
        "First-degree relatives with breast cancer",
        low=0,
        high=30,
        whole=True,
        words=_COUNTS_TO_TWO,
        probes=(0, 1, 2),
        help="How many of her mother, sisters and daughters have had breast cancer.",
        spellings=_spelt("relatives|n relatives|affected relatives|number of relatives"),
    ),
    Number(
        "height_cm",
        "Height",
        unit="cm",
        low=100,
        high=220,
        probes=(150, 175),
        help="Her adult height.",
    ),
    Number(
        "bmi",
        "Body mass index",
        unit="kg/m²",
        low=10,
        high=100,
        usual=(14, 70),
        probes=(18, 22, 27, 32),
        help="Her weight in kilograms over the square of her height in metres.",
    ),
    Number(
        "alcohol_g_per_day",
        "Daily alcohol",
        unit="g",
        low=0,
        high=500,
        usual=(0, 98),
        words={"none": 0},
        probes=(0, 3, 10, 20, 30, 40, 50),
        help="Her usual intake. One US drink is 14 g.",
        spellings=_spelt("alcohol g/day|alcohol grams/day|alcohol grams per day"),
    ),
    Choice(
        "contraceptive_use",
        "Hormonal contraceptives",
        options=(_NEVER_USED, _FORMERLY_USED, Option("current", "Now")),
        help="The pill or other hormonal contraception.",
        spellings=_spelt("contraceptives|oral contraceptives|OC use"),
    ),
    Choice(
        "hormone_therapy",
        "Menopausal hormone therapy",
        options=(
            _NEVER_USED,
            _FORMERLY_USED,
            Option("current_estrogen", "Now, estrogen only", ("current oestrogen",)),
            Option("current_combined", "Now, combined"),
            Option("current", "Now, type not known"),
        ),
        help="Combined means estrogen with a progestogen. An unknown type counts as combined.",
        spellings=_spelt("HRT|MHT|HRT use|MHT use"),
    ),
    Choice(
        "breast_cancer",
        "Past breast cancer",
        options=YES_NO,
        help="Invasive breast cancer, now or in the past.",
        spellings=_spelt("prior breast cancer|previous breast cancer|history of breast cancer")
        + _spelt("personal history of breast cancer"),
    ),
    Choice(
        "dcis",
        "DCIS",
        options=YES_NO,
        help="Ductal carcinoma in situ, now or in the past.",
        spellings=_spelt("prior DCIS|past DCIS"),
    ),
    Choice(
        "chest_radiation",
        "Chest radiation",
        options=YES_NO,
        help="Radiation therapy to the chest, as for Hodgkin lymphoma.",
        spellings=_spelt("chest radiotherapy|chest irradiation"),
    ),
    Choice(
        "mastectomy",
        "Both breasts removed",
        options=YES_NO,
        help="Bilateral mastectomy.",
        spellings=("bilateral mastectomy",),
    ),
    Choice(
        "implants",
        "Breast implants",
        options=YES_NO,
        help="Breast augmentation.",
        spellings=_spelt("augmentation|breast augmentation"),
    ),
    Choice(
        "pathogenic_variant",
        "Pathogenic variant",
        options=_VARIANTS,
        help="A pathogenic variant that she is known to carry. A variant of uncertain "
        "significance is not one, and “None known” does not count as a negative test.",
        spellings=_spelt("mutation|known mutation|known variant|BRCA carrier|BRCA status|carrier"),
    ),
)
"""What the history form asks."""

LABORATORY_SCORE: tuple[Number | Choice, ...] = (
    Number(
        "prs_z",
        "PRS313 z-score",
        low=-6,
        high=6,
        help="PRS313 from a laboratory, standardised to mean 0 and SD 1.",
        spellings=("PRS z-score",),
    ),
    Choice(
        "prs_ancestry",
        "PRS313 ancestry",
        options=(
            Option("EUR", "European"),
            Option("AFR", "African"),
            Option("EAS", "East Asian"),
            Option("SAS", "South Asian"),
            Option("AMR", "Admixed American", _spelt("Hispanic|Latina")),
        ),
        help="The ancestry that the laboratory standardised the score for. It must be hers.",
    ),
)

FIELDS = {field.name: field for field in (*HISTORY, *LABORATORY_SCORE)}
"""Every field that a risk model can read, by name."""

TABLE: tuple[Field, ...] = (ID, *FIELDS.values())
"""The columns of a patients table."""

BRCA_VARIANTS = ("BRCA1", "BRCA2", "BRCA1+BRCA2")
"""The answers to `pathogenic_variant` that BRCAPRO accounts for."""

ELIGIBILITY = (
    "breast_cancer",
    "dcis",
    "chest_radiation",
    "mastectomy",
    "implants",
    "pathogenic_variant",
)
"""The fields that decide whether a model applies, and not how high the risk is."""


def choice(name: str) -> Choice:
    """The declaration of a field that is a closed set."""
    field = FIELDS[name]
    assert isinstance(field, Choice)
    return field


def answer_text(name: str, value: float | str | None) -> str:
    """One answer as the form and the reports word it."""
    field = FIELDS[name]
    if value is None:
        return "Unknown"
    if isinstance(field, Choice):
        return field.labels[str(value)]
    return field.never if value == NEVER else f"{value:g} {field.unit}".strip()
