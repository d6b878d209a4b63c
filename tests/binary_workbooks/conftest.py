import json

import pytest


class Reader:
    """Saves the bytes of a workbook under a name that says nothing, and asks rowferry about it."""

    def __init__(self, rowferry):
        self.rowferry = rowferry
        self.path = rowferry.folder / "book"
        self.said = ""

    def run(self, command, content, *options, status=0):
        self.path.write_bytes(content)
        outcome = self.rowferry(command, self.path.name, *options, status=status, timeout=60)
        self.said = outcome.stderr
        return outcome.stdout

    def cells(self, content, fact, *options):
        """One fact of each cell that has it, by address."""
        cells = map(json.loads, self.run("cells", content, *options).splitlines())
        return {cell["address"]: cell[fact] for cell in cells if fact in cell}

    def values(self, content, *options):
        return self.cells(content, "value", *options)

    def table(self, content, *options):
        self.path.write_bytes(content)
        table, self.said = self.rowferry.read_with_messages(self.path.name, *options)
        return table.to_pydict()

    def inspect(self, content):
        return json.loads(self.run("inspect", content, "--json"))

    def refusal(self, content):
        self.run("cells", content, status=1)
        return self.said


@pytest.fixture
def read(rowferry):
    return Reader(rowferry)
