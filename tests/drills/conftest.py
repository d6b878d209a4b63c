import pytest

from tests.conformance.adapters import ADAPTERS
from tests.conformance.conftest import adapter, pytest_configure, subject  # noqa: F401
from tests.conformance.subject import Subject


@pytest.fixture(scope="session", params=ADAPTERS, ids=lambda each: f"to {each.__name__.lower()}")
def second_adapter(request):
    return request.param(request)


@pytest.fixture
def destination(second_adapter, tmp_path):
    return Subject(second_adapter, tmp_path)
