"""The examples in the manual."""

import re
import shutil

from tools.environments import ROOT


def examples(page, language):
    text = (ROOT / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language}"
    return found


def with_orders(folder):
    """Makes the folder that examples run in."""
    folder.mkdir(exist_ok=True)
    shutil.copy(ROOT / "examples/orders.xlsx", folder)
    return folder
