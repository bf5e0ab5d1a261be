"""A copy of a project whose files can be changed, and the commands that read it."""

import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

SOURCE_SUFFIXES = {".cu", ".cuh", ".h", ".hpp", ".inl", ".inc"}
SECONDS_PER_FILE = 120
FLAGS_WITH_VALUE = {"-o", "-MF", "-MT", "-gencode", "--generate-code", "-arch", "-code"}
DROPPED_FLAG = re.compile(
    r"-c$|-dc$|-G$|-MM?D$|-O\d$|-{1,2}(gencode|generate-code|arch|code|gpu-\w+|cuda-gpu-arch)="
)
ARCHITECTURE = re.compile(r"(?:compute|sm)_(\d+)([af]?)")

Finding = tuple[str, str, int]  # check, file, line


@dataclass
class Unit:
    file: Path
    directory: Path
    arguments: list[str]


def expand(words: list[str], directory: Path) -> Iterator[str]:
    """Response files hold include paths, which must be seen to be moved."""
    rest = iter(words)
    for word in rest:
        if word in ("--options-file", "-optf") or word.startswith("@"):
            names = word[1:] if word.startswith("@") else next(rest)
            for name in names.split(","):
                yield from expand(shlex.split((directory / name).read_text()), directory)
        else:
            yield word


def read_database(path: Path) -> list[Unit]:
    units = []
    for entry in json.loads(path.read_text()):
        directory = Path(entry["directory"])
        if entry["file"].endswith(".cu"):
            words = entry.get("arguments") or shlex.split(entry["command"])
            file = Path(os.path.normpath(directory / entry["file"]))
            units.append(Unit(file, directory, list(expand(words, directory))))
    return units


def copy_or_link(source: str, target: str) -> None:
    if Path(source).suffix in SOURCE_SUFFIXES:
        shutil.copyfile(source, target)
    else:
        os.symlink(source, target)


class Project:
    """Sources under the root are copied, and all else there is linked to."""

    def __init__(self, units: list[Unit], root: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.root = scratch / "copy"
        shutil.copytree(
            root,
            self.root,
            ignore=shutil.ignore_patterns(".git"),
            ignore_dangling_symlinks=True,
            copy_function=copy_or_link,
        )
        prefix = re.compile(re.escape(str(root)) + r"(?=/|$)")

        def move(text: object) -> str:
            return prefix.sub(lambda _: str(self.root), str(text))

        self.units = [
            Unit(Path(move(u.file)), Path(move(u.directory)), [move(a) for a in u.arguments])
            for u in units
            if u.file.is_relative_to(root)
        ]

    def compile_to_ptx(self, unit: Unit) -> str | None:
        """With the project's own compiler, for the newest architecture that it names."""
        found = ARCHITECTURE.findall(" ".join(a for a in unit.arguments if "/" not in a))
        number, suffix = max(((int(n), s) for n, s in found), default=(90, ""))
        newest = f"{number}{suffix}"
        command = []
        words = iter(unit.arguments)
        for word in words:
            if word in FLAGS_WITH_VALUE:
                next(words, None)
            elif not DROPPED_FLAG.match(word):
                command.append(word)
        if any("clang" in Path(word).name for word in command[:2] if word[0] != "-"):
            command += ["--cuda-device-only", "-S", "-O2", "-gline-tables-only"]
            command.append(f"--cuda-gpu-arch=sm_{newest}")
        else:
            command += ["-ptx", "-lineinfo", f"-arch=compute_{newest}"]
        output = self.scratch / "unit.ptx"
        done = subprocess.run([*command, "-o", output], cwd=unit.directory, capture_output=True)
        return output.read_text(errors="replace") if done.returncode == 0 else None

    def check(self, tool: Path, unit: Unit) -> set[Finding] | None:
        """The findings, or None if the file was not wholly analysed."""
        entry = {
            "file": str(unit.file),
            "directory": str(unit.directory),
            "arguments": unit.arguments,
        }
        (self.scratch / "compile_commands.json").write_text(json.dumps([entry]))
        command = [str(tool), "-p", str(self.scratch), "--format=json", "--config={}"]
        command.append(f"--timeout={SECONDS_PER_FILE}")
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            return None
        return {
            (f["check"].removeprefix("cohort-"), f["file"], f["line"])
            for f in json.loads(done.stdout)["findings"]
        }
