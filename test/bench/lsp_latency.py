#!/usr/bin/env python3
"""Time diagnostics after an edit to a CUB file, beside clangd; then watch memory.

usage: lsp_latency.py COHORT_TIDY [EDITS_FOR_MEMORY]
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "lsp"))
from client import Client  # noqa: E402

TIMED_EDITS = 20
SOURCE = """#include <cub/block/block_reduce.cuh>

__global__ void total(const float* in, float* out) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage scratch;
  float sum = Reduce(scratch).Sum(in[threadIdx.x] * %d);
  if (threadIdx.x == 0)
    *out = sum;
}

void run(const float* in, float* out) { total<<<1, 128>>>(in, out); }
"""


def write_project(folder: Path) -> Path:
    file = folder / "total.cu"
    file.write_text(SOURCE % 0)
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    command = ["clang++-22", "-std=c++17", "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}"]
    command += ["-isystem", f"{toolkit}/include/cccl", "-c", str(file)]
    entry = {"directory": str(folder), "file": str(file), "arguments": command}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    return file


def start(command: list[str], file: Path) -> Client:
    client = Client(command)
    client.open(file, SOURCE % 0)
    found = [diagnostic.get("code") for diagnostic in client.diagnostics(file)]
    print(f"{Path(command[0]).name} reports {found}")
    return client


def edit(client: Client, file: Path) -> float:
    started = time.monotonic()
    client.change(file, SOURCE % client.versions[file])
    client.diagnostics(file)
    return time.monotonic() - started


def resident_kib(client: Client) -> int:
    pages = int(Path(f"/proc/{client.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") // 1024


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    edits = int(sys.argv[2]) if len(sys.argv) > 2 else 500
    with tempfile.TemporaryDirectory() as folder:
        file = write_project(Path(folder))
        cohort = start([sys.argv[1], "--lsp", f"--cache-dir={folder}/cache"], file)
        clangd = start(["clangd-22", "--log=error", "--background-index=false"], file)
        times = [(edit(cohort, file), edit(clangd, file)) for _ in range(TIMED_EDITS)]
        clangd.stop()
        ours, theirs = (statistics.median(pair[side] for pair in times) for side in (0, 1))
        print(f"median of {TIMED_EDITS} edits: {ours:.3f} s, clangd {theirs:.3f} s, "
              f"ratio {ours / theirs:.2f}")
        before = resident_kib(cohort)
        for _ in range(edits):
            edit(cohort, file)
        print(f"server memory: {before} KiB, and {resident_kib(cohort)} KiB {edits} edits later")
        cohort.stop()


if __name__ == "__main__":
    main()
