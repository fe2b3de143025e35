"""Each fact that a user can supply, declared once.

`kinds` has the building blocks, which other tables use too; `patient` has the patient's fields.
The form, the table reader, the template and the docs' column table are all made from them.
"""

from prs_core.fields.kinds import YES_NO, Choice, Field, Number, Option, Problem, Text, simplify

__all__ = ["YES_NO", "Choice", "Field", "Number", "Option", "Problem", "Text", "simplify"]
