"""What fuzzing has found stays fixed. Each file in findings/TARGET once broke that target."""

from pathlib import Path

import pytest

from tests.fuzz.targets import TARGETS
from tests.support.program import Program

FINDINGS = sorted(Path(__file__).parent.glob("findings/*/*"))


@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_finding_ends_properly(path, tmp_path):
    target = TARGETS[path.parent.name]
    Program(target.program, tmp_path)(path, env=target.variables, status=0, timeout=60)
