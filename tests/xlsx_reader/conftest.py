import pytest

from tests.support.xlsx import pack


@pytest.fixture
def book(tmp_path):
    """Packs parts as book.xlsx."""
    return lambda parts, *method, **keywords: pack(
        tmp_path / "book.xlsx", parts, *method, **keywords
    )


@pytest.fixture(params=["simd", "scalar"])
def read(request, rowferry, book):
    """The columns of the table in some parts, through each kernel."""
    env = {"ROWFERRY_KERNEL": request.param}
    return lambda parts, *options: rowferry.read(book(parts), *options, env=env).to_pydict()
