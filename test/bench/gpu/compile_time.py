#!/usr/bin/env python3
"""Compares the time to compile an empty kernel with and without each header.

usage: compile_time.py [NVCC]
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[3] / "include"
HEADERS = ["", "cohort/cohort.cuh", "cooperative_groups.h", "cub/block/block_reduce.cuh"]
REPEATS = 11


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_seconds(nvcc: str, header: str, folder: Path) -> float:
    source = folder / "empty.cu"
    include = f"#include <{header}>\n" if header else ""
    source.write_text(include + "__global__ void empty() {}\n")
    before = child_seconds()
    subprocess.run([nvcc, "-std=c++17", "-arch=sm_90", f"-I{INCLUDE}", "-c", str(source),
                    "-o", str(folder / "empty.o")], check=True)
    return child_seconds() - before


def main() -> None:
    nvcc = sys.argv[1] if len(sys.argv) > 1 else "nvcc"
    with tempfile.TemporaryDirectory() as folder:
        rounds = [[compile_seconds(nvcc, header, Path(folder)) for header in HEADERS]
                  for _ in range(REPEATS)]
    medians = [statistics.median(samples) for samples in zip(*rounds)]
    print("| Header | CPU seconds | Against none |\n|---|---|---|")
    for header, seconds in zip(HEADERS, medians):
        name = f"`{header}`" if header else "none"
        print(f"| {name} | {seconds:.2f} | {seconds / medians[0]:.2f} |")


if __name__ == "__main__":
    main()
