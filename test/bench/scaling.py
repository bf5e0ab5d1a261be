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
    # With these, each kernel is a ring of cp.async stages instead.
    stages: int = 0


USUAL = {
    "kernels": Size(kernels=100),
    "sites": Size(sites=200),
    "stages": Size(kernels=50, stages=2),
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


def ring(name: str, stages: int) -> str:
    return f"""__global__ void {name}(int *data, int n) {{
  __shared__ int ring[{stages}][256];
  int sum = 0;
  for (int step = {1 - stages}; step < n; ++step) {{
    int ahead = step + {stages - 1};
    if (ahead < n)
      __pipeline_memcpy_async(&ring[ahead % {stages}][threadIdx.x], data + ahead * 256, 4);
    __pipeline_commit();
    asm volatile("cp.async.wait_group {stages - 1};" ::: "memory");
    __syncthreads();
    if (step >= 0) sum += ring[step % {stages}][255 - threadIdx.x];
    __syncthreads();
  }}
  data[n * 256 + threadIdx.x] = sum;
}}
"""


def write_project(size: Size, folder: Path) -> None:
    """Each block size comes from one more file, so the join analyses every kernel again."""
    declarations, calls = "", ""
    for file in range(size.files):
        names = [f"kernel{file}_{index}" for index in range(size.kernels)]
        launches = "".join(f"  {name}<<<1, threads>>>(data, n);\n" for name in names)
        launcher = f"void launch{file}(int *data, int n, int threads)"
        kernels = "#include <cuda_pipeline.h>\n" if size.stages else ""
        for name in names:
            kernels += ring(name, size.stages) if size.stages else kernel(name, size.sites)
        (folder / f"part{file}.cu").write_text(f"{kernels}{launcher} {{\n{launches}}}\n")
        declarations += f"{launcher};\n"
        calls += f"  launch{file}(data, n, 256);\n"
    (folder / "main.cu").write_text(f"{declarations}void run(int *data, int n) {{\n{calls}}}\n")


def cost(tool: Path, size: Size, cache: Path) -> Usage:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_project(size, folder)
        command = [str(tool), f"--cache-dir={cache}", "--verify=all", "--warnings-as-errors=*"]
        command.append("--checks=-cohort-global-race")
        command += [*map(str, sorted(folder.glob("*.cu"))), "--", "-arch=sm_90"]
        used = measure(command, folder)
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
