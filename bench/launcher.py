"""usage: launcher.py REPORT COMMAND...

Runs a command and writes its seconds, CPU seconds and peak bytes to REPORT. Linux counts the
parent's memory at the moment of the fork into a child's peak, so the parent must be this small.
"""

import os
import sys
import time


def main(report: str, *command: str) -> int:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - start
    with open(report, "w") as file:  # noqa: PTH123
        print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
