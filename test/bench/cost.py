#!/usr/bin/env python3
"""Time cohort-tidy, cold and again, beside the project's own compiler.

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
    parser.add_argument("--report", type=Path, help="where to keep the report, as JSON")
    return parser.parse_args()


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
        command = [options.tool, "-p", scratch, "--verify", "--format=json", f"-j{options.jobs}"]
        command += [f"--cache-dir={scratch / 'cache'}", f"--config={options.config}"]
        reports = [options.report or scratch / "cold.json", scratch / "again.json"]
        cold, again = [measure(command, scratch, report) for report in reports]
        if cold.status not in (0, 1):
            sys.exit(f"error: {options.tool} ended with status {cold.status}")
        first, second = [json.loads(report.read_text()) for report in reports]
    if first != second:
        sys.exit("error: the report from the cache differs")

    whole = sum(each["status"] == "analysed" for each in first["files"])
    compiler = sum(used.cpu_seconds for _, used in kept)
    print(f"files: {len(units)}, of which {len(kept)} compile and {whole} are wholly analysed")
    print(f"compiler: {compiler:.1f} s, {max(used.peak_mib for _, used in kept)} MiB")
    print(
        f"cold: {cold.cpu_seconds:.1f} s, {cold.peak_mib} MiB, "
        f"{cold.cpu_seconds / compiler:.3f} of the compiler"
    )
    print(f"again: {again.cpu_seconds:.2f} s, {again.cpu_seconds / cold.cpu_seconds:.3f} of cold")
    return 0


if __name__ == "__main__":
    sys.exit(main())
