"""What a command costs, with all the processes that it waits for."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence


@dataclass
class Usage:
    status: int
    cpu_seconds: float
    # Of the largest single process.
    peak_mib: int


def measure(command: Sequence[str | Path], folder: Path, output: Path | None = None) -> Usage:
    with open(output or os.devnull, "wb") as sink:
        child = subprocess.Popen(command, cwd=folder, stdout=sink, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Usage(child.returncode, used.ru_utime + used.ru_stime, used.ru_maxrss // 1024)
