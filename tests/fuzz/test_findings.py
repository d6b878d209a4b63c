"""What fuzzing has found stays fixed. Each file in findings/TARGET once broke that target."""

from pathlib import Path

import pytest

from tests.support.program import Program
from tools.dev.fuzz_targets import TARGETS

FINDINGS = Path(__file__).parent / "findings"


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_survives_its_seeds_and_findings(name, tmp_path):
    target = TARGETS[name]
    inputs = [b"", *target.seeds, *(path.read_bytes() for path in FINDINGS.glob(f"{name}/*"))]
    for number, content in enumerate(inputs):
        path = tmp_path / f"input-{number}"
        path.write_bytes(content)
        Program(target.program, tmp_path)(path, env=target.variables, status=0, timeout=60)
