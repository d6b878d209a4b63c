from bench import tables
from bench.main import main
from tests.support.program import BIN


def test_the_job_runs_on_tiny_tables(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ROWFERRY_BIN", str(BIN))
    monkeypatch.setattr(tables, "ROWS", 200)
    main(["binary-to-arrow", "--runs=1", "--peers=none", f"--tables={tmp_path}"])
    assert capsys.readouterr().out.partition("Summary")[2].count("no peer ran") == 6
