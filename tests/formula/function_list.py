"""Prints docs/functions.md: python -m tests.formula.function_list > docs/functions.md"""

import json
import textwrap
from collections import defaultdict

from tests.support.program import ROOT, Program


def page():
    groups = defaultdict(list)
    for line in Program("formula_driver", ROOT)("functions").text.splitlines():
        group, name = json.loads(line)
        groups[group].append(name)
    count = sum(map(len, groups.values()))
    sections = [
        "# Functions",
        "<!-- Generated: python -m tests.formula.function_list > docs/functions.md -->",
        f"[Formulas](formulas.md) can call these {count} functions.",
    ]
    for group, names in groups.items():
        sections += [f"## {group}", textwrap.fill(", ".join(sorted(names)), 100)]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    print(page(), end="")
