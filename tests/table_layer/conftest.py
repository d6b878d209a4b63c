import pytest

from tests.support.xlsx import save_rows


@pytest.fixture
def save(tmp_path):
    def write(rows, name="a.xlsx", **more_sheets):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        return save_rows(tmp_path / name, rows, **more_sheets)

    return write
