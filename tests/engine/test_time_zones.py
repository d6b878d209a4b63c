import datetime as dt
from zoneinfo import ZoneInfo

import pytest

TO_INSTANT = ["-", "--from", "csv", "--type", "t=timestamptz"]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe"])
def test_wall_clock_times_become_instants_as_zoneinfo_says(rowferry, zone):
    # 02:30 on 27 October came twice in Berlin: the earlier one counts, as with zoneinfo's fold=0.
    times = [dt.datetime(y, m, 27, 2, 30) for y in (1975, 2024, 2090) for m in (1, 7, 10)]
    lines = "\n".join(["t", *map(str, times)]).encode()
    table = rowferry.read(*TO_INSTANT, "--timezone", zone, stdin=lines, env={"TZ": "Asia/Tokyo"})
    wanted = [time.replace(tzinfo=ZoneInfo(zone)).astimezone(dt.UTC) for time in times]
    assert table["t"].to_pylist() == wanted


def test_the_default_is_utc_whatever_the_system_says(rowferry):
    table = rowferry.read(*TO_INSTANT, stdin=b"t\n2024-07-01 12:00", env={"TZ": "Asia/Tokyo"})
    assert table["t"].to_pylist() == [dt.datetime(2024, 7, 1, 12, tzinfo=dt.UTC)]


def test_a_time_that_the_clocks_skipped_is_refused(rowferry):
    arguments = [*TO_INSTANT, "out.csv", "--timezone", "Europe/Berlin"]
    error = rowferry("copy", *arguments, stdin=b"t\n2024-03-31 02:30", status=1).stderr
    assert "line 2" in error and "clocks skipped" in error


def test_an_instant_becomes_a_wall_clock_time(rowferry):
    options = ["--from", "csv", "--type", "t=timestamp", "--timezone", "+05:30"]
    table = rowferry.read("-", *options, stdin=b"t\n2024-07-01T12:00:00Z")
    assert table["t"].to_pylist() == [dt.datetime(2024, 7, 1, 17, 30)]


def test_an_unknown_zone_is_a_wrong_call(rowferry):
    error = rowferry("head", "-", "--timezone", "Europe/Berln", stdin=b"t\n1", status=2).stderr
    assert "Europe/Berln" in error
