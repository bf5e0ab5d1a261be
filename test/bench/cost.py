#!/usr/bin/env python3
"""Time cohort-tidy, by default and with --verify=all, beside the project's own compiler.

Each file is compiled with -O3 -c for the newest architecture that its command names,
which is the one that is checked. Files that do not compile are left out of both.
"""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from database import Unit, load_units, write_database
from usage import Usage, measure


def compile_unit(unit: Unit, scratch: Path) -> Usage:
    with tempfile.NamedTemporaryFile(dir=scratch, suffix=".o") as output:
        command = [*unit.for_newest_architecture(), "-O3", "-c", "-o", output.name]
        used = measure(command, unit.directory)
        Path(output.name).touch()  # A compiler that fails removes it.
    verdict = "" if used.status == 0 else ", does not compile"
    print(f"{unit.file.name}: {used.cpu_seconds:.1f} s{verdict}", file=sys.stderr)
    return used


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=lambda text: Path(text).resolve(), help="cohort-tidy")
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("--every", type=int, default=1, help="take each Nth file, by path")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--config", default="{}", help="for cohort-tidy")
    parser.add_argument("--report", type=Path, help="where to keep the report of --verify=all")
    parser.add_argument(
        "--alone", type=float, metavar="SECONDS", help="also check alone each file that takes "
        "the compiler longer than this"
    )
    return parser.parse_args()


def check(options: argparse.Namespace, cache: Path, report: Path, *more: str | Path) -> Usage:
    """The database is beside the cache."""
    command = [options.tool, "-p", cache.parent, "--format=json", f"-j{options.jobs}"]
    command += [f"--cache-dir={cache}", f"--config={options.config}", *more]
    used = measure(command, cache.parent, report)
    if used.status not in (0, 1):
        sys.exit(f"error: {options.tool} ended with status {used.status}")
    return used


def check_alone(options: argparse.Namespace, scratch: Path, kept: list[tuple[Unit, Usage]]) -> None:
    """Each starts from an empty cache, and so pays for all its headers."""

    def ratios(pair: tuple[Unit, Usage]) -> tuple[float, float]:
        unit, compiler = pair
        with tempfile.TemporaryDirectory(dir=scratch) as cache:
            used = check(options, Path(cache), Path(os.devnull), unit.file)
        time, memory = used.cpu_seconds / compiler.cpu_seconds, used.peak_mib / compiler.peak_mib
        print(f"{unit.file.name} alone: time {time:.2f}, memory {memory:.2f}", file=sys.stderr)
        return time, memory

    slow = [pair for pair in kept if pair[1].cpu_seconds > options.alone]
    with ThreadPoolExecutor(options.jobs) as pool:
        found = list(pool.map(ratios, slow))
    if found:
        time, memory = map(max, zip(*found))
        print(f"alone: {len(found)} files, at most {time:.2f} of the compiler's time "
              f"and {memory:.2f} of its memory")


def main() -> int:
    options = parse_options()
    units = sorted(load_units(options.database), key=lambda unit: unit.file)[:: options.every]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        with ThreadPoolExecutor(options.jobs) as pool:
            compiled = list(pool.map(lambda unit: compile_unit(unit, scratch), units))
        kept = [(unit, used) for unit, used in zip(units, compiled) if used.status == 0]
        if not kept:
            sys.exit("error: no file compiles")
        write_database([unit for unit, _ in kept], scratch)
        reports = [scratch / "cold.json", scratch / "again.json"]
        cold, again = [check(options, scratch / "cache", report) for report in reports]
        first, second = [json.loads(report.read_text()) for report in reports]
        if first != second:
            sys.exit("error: the report from the cache differs")
        report = options.report or Path(os.devnull)
        proofs = check(options, scratch / "proofs", report, "--verify=all")

        whole = sum(each["status"] == "analysed" for each in first["files"])
        compiler = sum(used.cpu_seconds for _, used in kept)
        print(f"files: {len(units)}, of which {len(kept)} compile and {whole} are wholly analysed")
        print(f"compiler: {compiler:.1f} s, {max(used.peak_mib for _, used in kept)} MiB")
        for name, used in (("default", cold), ("again", again), ("--verify=all", proofs)):
            print(
                f"{name}: {used.cpu_seconds:.1f} s, {used.peak_mib} MiB, "
                f"{used.cpu_seconds / compiler:.3f} of the compiler"
            )
        if options.alone is not None:
            check_alone(options, scratch, kept)
    return 0


if __name__ == "__main__":
    sys.exit(main())
