"""Tunes the program by running it on this project's own CUDA files."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ("docs/examples/*.cu", "test/lit/checks/*.cu", "test/lit/launch/*.cu")
BOLT = "llvm-bolt-22"
# A worker ends with _exit, so its counts have to be in the file all along. That cannot be done
# for the profile of values.
COMMON_FLAGS = "-mllvm -disable-vp -Wno-unused-command-line-argument"


def counting_flags(counts: Path) -> str:
    return f"-fprofile-generate={counts} -fprofile-continuous {COMMON_FLAGS}"


def guided_flags(profile: Path) -> str:
    return f"-fprofile-use={profile} -Wno-backend-plugin {COMMON_FLAGS}"


def run(*command: str | Path) -> str:
    """Shows what the command says only if it fails."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}{command[0]} ended with status {done.returncode}")
    return done.stdout


def train(program: Path) -> object:
    """Returns the report. Most of the files have faults, and a few lack a header."""
    print(f"Running {program.name} on the examples and tests", flush=True)
    files = [file for pattern in INPUTS for file in sorted(ROOT.glob(pattern))]
    check: list[str | Path] = [program, "--no-cache", "--verify=all", "--format=json", *files]
    flags = ["--", "-arch=sm_90a", "-std=c++17", "--extended-lambda", f"-I{ROOT}/include"]
    # BOLT's watcher holds the pipes until the program has been reaped, so the shell does that.
    return json.loads(run("sh", "-c", '"$@"; [ $? -le 2 ]', "sh", *check, *flags))


def record(program: Path, counts: Path, profile: Path) -> object:
    """Makes the compiler's profile, with a program built with counting_flags."""
    shutil.rmtree(counts, ignore_errors=True)
    report = train(program)
    run("llvm-profdata", "merge", "-o", profile, *counts.iterdir())
    return report


def lay_out(program: Path, counts: Path) -> None:
    """Puts the hot code side by side. Unlike the compiler's profile, this reaches Clang's too."""
    if not shutil.which(BOLT):
        print(f"Found no {BOLT}, so the program will be about a tenth slower")
        return
    changed = program.with_name("rearranged")
    watching = ["sleep-time=30", "wait-forks", "no-counters-clear", f"file={counts}"]
    options = [f"-instrumentation-{each}" for each in watching]
    run(BOLT, program, "-o", changed, "-instrument", *options)
    train(changed)
    options = ["-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions"]
    # strip needs the last of these.
    options += ["-split-all-cold", "-use-gnu-stack"]
    run(BOLT, program, "-o", changed, f"-data={counts}", *options)
    changed.replace(program)
