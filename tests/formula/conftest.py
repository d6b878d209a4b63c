from tests.workbook_writer.conftest import book, source  # noqa: F401
from tests.workbook_writer.test_libreoffice import convert  # noqa: F401
