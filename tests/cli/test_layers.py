"""The folders of src depend on each other as the page on the architecture says."""

import re

from tests.support.program import ROOT

SOURCES = ROOT / "src"


def levels():
    page = (ROOT / "docs/architecture.md").read_text()
    table = page.partition("| Folder in `src` |")[2].partition("\n\n")[0]
    cells = re.findall(r"^\| (`.*?`) \|", table, re.MULTILINE)
    return [folder for cell in cells for folder in re.findall(r"`(.*?)`", cell)]


def connector_of(path):
    parts = path.split("/")
    return parts[1] if parts[0] == "connectors" and len(parts) > 2 else None


def test_each_folder_includes_only_those_above_it():
    order = levels()

    def level(path):
        return next(n for n, folder in enumerate(order) if path.startswith(f"{folder}/"))

    includes = [
        (str(file.relative_to(SOURCES)), header)
        for file in SOURCES.rglob("*.[ch]*")
        for header in re.findall(r'^#include "(?!rowferry/)(.*)"', file.read_text(), re.MULTILINE)
    ]
    assert len(includes) > 1000
    assert [(file, header) for file, header in includes if level(header) > level(file)] == []
    pairs = {(connector_of(file), connector_of(header)) for file, header in includes}
    assert [(own, other) for own, other in pairs if own and other and own != other] == []
