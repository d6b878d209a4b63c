"""Kills a copy again and again, until a run of it ends by itself."""

import random
import signal
import subprocess
import time


def lines(path):
    return path.read_bytes().splitlines() if path.exists() else []


def kill_when(rowferry, arguments, is_time, delay=0.0):
    """Returns whether the run was still going."""
    with rowferry.start(*arguments, stderr=subprocess.PIPE) as run:
        while run.poll() is None and not is_time():
            time.sleep(0.001)
        time.sleep(delay)
        run.kill()
        said = run.stderr.read()
    assert run.returncode in (0, -signal.SIGKILL), said
    return run.returncode != 0


def kill_at_random(rowferry, arguments, checkpoint, seed):
    """Each run gets to record up to three more lines. Returns how many runs were killed."""
    chance = random.Random(seed)
    kills = 0
    while True:
        goal = len(lines(checkpoint)) + chance.randrange(4)

        def is_time(goal=goal):
            return len(lines(checkpoint)) >= goal

        if not kill_when(rowferry, arguments, is_time, chance.uniform(0, 0.03)):
            return kills
        kills += 1
