from tests.proof.conftest import places, pytest_configure  # noqa: F401
from tests.protection.conftest import no_proxy_of_the_machine, signers  # noqa: F401
