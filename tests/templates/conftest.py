import pytest

from tests.templates import samples
from tests.workbook_writer.conftest import source  # noqa: F401
from tests.workbook_writer.test_libreoffice import convert  # noqa: F401
from tests.workbook_writer.test_poi import poi  # noqa: F401


@pytest.fixture
def report(tmp_path):
    return samples.report(tmp_path / "report.xlsx")


@pytest.fixture
def fill(rowferry, source, tmp_path):  # noqa: F811
    """Copies columns into a template. It returns the copy, and keeps what was said."""

    def run(template, columns, *options, name=None, status=0):
        out = tmp_path / (name or f"out{template.suffix}")
        arguments = [source(columns), out, "--overwrite", "--out-template", template, *options]
        run.said = rowferry("copy", *arguments, status=status).stderr
        return out

    return run
