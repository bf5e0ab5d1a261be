#!/usr/bin/env python3
"""Time diagnostics after an edit, beside clangd; then watch the server's memory."""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "lsp"))
from client import Client  # noqa: E402

SOURCE = """#include <cub/block/block_reduce.cuh>

__global__ void total(const float* in, float* out) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage scratch;
  float sum = Reduce(scratch).Sum(in[threadIdx.x] * 2);
  if (threadIdx.x == 0)
    *out = sum;
}

void run(const float* in, float* out) { total<<<1, 128>>>(in, out); }
"""


def write_project(folder: Path, text: str, flags: list[str]) -> Path:
    file = folder / "edited.cu"
    file.write_text(text)
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    command = ["clang++-22", "-std=c++17", "--cuda-gpu-arch=sm_90a", f"--cuda-path={toolkit}"]
    command += ["-isystem", f"{toolkit}/include/cccl", *flags, "-c", str(file)]
    entry = {"directory": str(folder), "file": str(file), "arguments": command}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    return file


def start(command: list[str], file: Path) -> Client:
    started = time.monotonic()
    client = Client(command)
    client.open(file, file.read_text())
    found = [diagnostic.get("code") for diagnostic in client.diagnostics(file)]
    print(f"{Path(command[0]).name} reports {found} after {time.monotonic() - started:.1f} s")
    return client


def edit(client: Client, file: Path, before: str) -> float:
    """Declares a variable just before the first place with that text."""
    started = time.monotonic()
    variable = f"[[maybe_unused]] int edited = {client.versions[file]}; "
    client.change(file, file.read_text().replace(before, variable + before, 1))
    client.diagnostics(file)
    return time.monotonic() - started


def resident_kib(client: Client) -> int:
    pages = int(Path(f"/proc/{client.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="cohort-tidy")
    parser.add_argument("--file", type=Path, help="edit a copy of this, and not a small CUB file")
    parser.add_argument("--before", default="float sum", help="the text where each edit goes")
    parser.add_argument("--flag", action="append", default=[], help="for Clang; repeatable")
    parser.add_argument("--edits", type=int, default=20, help="how many are timed")
    parser.add_argument("--more", type=int, default=500, help="further edits, for the memory")
    options = parser.parse_args()
    text = options.file.read_text() if options.file else SOURCE
    if options.before not in text:
        parser.error(f"the file does not have the text '{options.before}'")
    with tempfile.TemporaryDirectory() as folder:
        file = write_project(Path(folder), text, options.flag)
        cohort = start([options.tool, "--lsp", f"--cache-dir={folder}/cache"], file)
        clangd = start(["clangd-22", "--log=error", "--background-index=false"], file)
        times = [
            [edit(server, file, options.before) for server in (cohort, clangd)]
            for _ in range(options.edits)
        ]
        clangd.stop()
        ours, theirs = (statistics.median(pair[side] for pair in times) for side in (0, 1))
        print(f"median of {options.edits} edits: {ours:.3f} s, clangd {theirs:.3f} s, "
              f"ratio {ours / theirs:.2f}")
        before, edits = resident_kib(cohort), options.more
        for _ in range(edits):
            edit(cohort, file, options.before)
        print(f"server memory: {before} KiB, and {resident_kib(cohort)} KiB {edits} edits later")
        cohort.stop()


if __name__ == "__main__":
    main()
