#!/usr/bin/env python3
"""Time cohort-tidy on generated projects of a usual size, and of ten times that.

usage: scaling.py COHORT_TIDY
"""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from usage import Usage, measure


@dataclass
class Size:
    files: int = 1
    kernels: int = 4
    sites: int = 10


USUAL = {
    "kernels": Size(kernels=100),
    "sites": Size(sites=200),
    "files": Size(files=50),
}


def kernel(name: str, sites: int) -> str:
    rounds = "".join(
        f"""  tile[threadIdx.x] = data[threadIdx.x + {step}];
  __syncthreads();
  if (threadIdx.x < n + {step}) data[threadIdx.x] += tile[255 - threadIdx.x];
  __syncthreads();
"""
        for step in range(sites // 2)
    )
    return f"__global__ void {name}(int *data, int n) {{\n  __shared__ int tile[256];\n{rounds}}}\n"


def write_project(size: Size, folder: Path) -> None:
    """Each block size comes from one more file, so the join analyses every kernel again."""
    declarations, calls = "", ""
    for file in range(size.files):
        names = [f"kernel{file}_{index}" for index in range(size.kernels)]
        launches = "".join(f"  {name}<<<1, threads>>>(data, n);\n" for name in names)
        launcher = f"void launch{file}(int *data, int n, int threads)"
        kernels = "".join(kernel(name, size.sites) for name in names)
        (folder / f"part{file}.cu").write_text(f"{kernels}{launcher} {{\n{launches}}}\n")
        declarations += f"{launcher};\n"
        calls += f"  launch{file}(data, n, 256);\n"
    (folder / "main.cu").write_text(f"{declarations}void run(int *data, int n) {{\n{calls}}}\n")


def cost(tool: Path, size: Size, cache: Path) -> Usage:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_project(size, folder)
        command = [str(tool), f"--cache-dir={cache}", "--verify", "--warnings-as-errors=*"]
        used = measure([*command, *map(str, sorted(folder.glob("*.cu"))), "--"], folder)
    if used.status != 0:
        sys.exit(f"error: {size} was not wholly proved")
    return used


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    tool = Path(sys.argv[1]).resolve()
    print("| What grows | From | Time | Ten times | Ratio | Memory |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        cost(tool, Size(), Path(name))  # This precompiles CUDA's headers for the others.
        for what, size in USUAL.items():
            count = getattr(size, what)
            small = cost(tool, size, Path(name))
            large = cost(tool, replace(size, **{what: 10 * count}), Path(name))
            print(
                f"| {what} | {count} | {small.cpu_seconds:.1f} s | {large.cpu_seconds:.1f} s "
                f"| {large.cpu_seconds / small.cpu_seconds:.1f} "
                f"| {small.peak_mib} to {large.peak_mib} MiB |"
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
