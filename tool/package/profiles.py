"""Runs the program on this project's own CUDA files, to learn which of its code is hot."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ("docs/examples/*.cu", "test/lit/checks/*.cu", "test/lit/launch/*.cu", "test/gpu/*.cu")
# A worker ends with _exit, so its counts have to be in the file all along.
COUNTING_FLAGS = "-fprofile-generate={} -fprofile-continuous"


def train(program: Path) -> None:
    files = [file for pattern in INPUTS for file in sorted(ROOT.glob(pattern))]
    command = [program, "--no-cache", "--verify=all", "--format=json", *files]
    flags = ["--", "-arch=sm_90a", "-std=c++17", "--extended-lambda", f"-I{ROOT}/include"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True)
    # Most of the files have faults, and some need headers that may be missing.
    if '"findings"' not in done.stdout:
        raise RuntimeError(f"{program} gave no report:\n{done.stderr}")


def record_for_compiler(program: Path, counts: Path, profile: Path) -> None:
    """The program was built with COUNTING_FLAGS for the folder `counts`."""
    train(program)
    subprocess.run(["llvm-profdata", "merge", "-o", profile, *counts.iterdir()], check=True)


def lay_out(bolt: str, program: Path, scratch: Path) -> None:
    """Puts the hot code side by side. Unlike the compiler's profile, this reaches Clang's too."""
    counting, counts = program.with_name("counting"), scratch / "layout.fdata"
    counts.unlink(missing_ok=True)
    options = ["-instrument", f"-instrumentation-file={counts}", "-instrumentation-sleep-time=1",
               "-instrumentation-wait-forks", "-instrumentation-no-counters-clear"]
    subprocess.run([bolt, program, "-o", counting, *options], check=True)
    train(counting)
    import time; time.sleep(5)
    options = ["-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions",
               "-split-all-cold", "-icf=safe", "-use-gnu-stack", f"-data={counts}"]
    subprocess.run([bolt, program, "-o", counting, *options], check=True)
    counting.replace(program)
