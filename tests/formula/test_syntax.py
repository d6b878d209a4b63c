"""The parser and the list of functions, through the driver."""

import json

from tests.formula.function_list import page
from tests.support.program import ROOT, Program

# As Excel shows each when it is copied two rows down and one column to the right.
COPIED = {
    "A1+$A1+A$1+$A$1": "B3+$A3+B$1+$A$1",
    "SUM(A:B,$1:2)": "SUM(B:C,$1:4)",
    "'it''s'!A1&\"A1\"": "'it''s'!B3&\"A1\"",
    "Jan:Dec!A1:B2": "Jan:Dec!B3:C4",
    "[1]Rates!A1*LOG10(A1)": "[1]Rates!B3*LOG10(B3)",
    "Sales[[#This Row],[A1]]": "Sales[[#This Row],[A1]]",
    "Sales[[#This Row],Unit price]": "Sales[[#This Row],[Unit price]]",
    '{1,-2;"A1",#N/A}': '{1,-2;"A1",#N/A}',
}
REFUSED = ["1+", "SUM(1", '"open', "{1,2;3}", "1 2", "(" * 500 + "1" + ")" * 500]


def test_formulas_are_copied_or_refused(tmp_path):
    lines = "\n".join([*COPIED, *REFUSED]).encode()
    printed = Program("formula_driver", tmp_path)("print", 2, 1, stdin=lines).text
    assert list(map(json.loads, printed.splitlines())) == [*COPIED.values()] + [None] * len(REFUSED)


def test_the_list_of_functions_is_current():
    assert (ROOT / "docs/functions.md").read_text() == page()
