"""The CUDA files of a compile database, and their commands."""

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

FLAGS_WITH_VALUE = {"-o", "-MF", "-MT", "-gencode", "--generate-code", "-arch", "-code"}
DROPPED_FLAG = re.compile(
    r"-c$|-dc$|-G$|-MM?D$|-O\d$|-{1,2}(gencode|generate-code|arch|code|gpu-\w+|cuda-gpu-arch)="
)
ARCHITECTURE = re.compile(r"(?:compute|sm)_(\d+)([af]?)")


@dataclass
class Unit:
    file: Path
    directory: Path
    arguments: list[str]

    def is_for_clang(self) -> bool:
        return any("clang" in Path(word).name for word in self.arguments[:2] if word[0] != "-")

    def for_newest_architecture(self) -> list[str]:
        """The command for that one alone, with no action, output or optimisation."""
        found = ARCHITECTURE.findall(" ".join(a for a in self.arguments if "/" not in a))
        number, suffix = max(((int(n), s) for n, s in found), default=(90, ""))
        newest = f"{number}{suffix}"
        command = []
        words = iter(self.arguments)
        for word in words:
            if word in FLAGS_WITH_VALUE:
                next(words, None)
            elif not DROPPED_FLAG.match(word):
                command.append(word)
        if self.is_for_clang():
            return [*command, f"--cuda-gpu-arch=sm_{newest}"]
        if "-dc" in self.arguments:
            command.append("-rdc=true")
        return [*command, f"-gencode=arch=compute_{newest},code=sm_{newest}"]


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


def load_units(path: Path) -> list[Unit]:
    """Takes the file or its folder, and ends the program if there is no unit."""
    if path.is_dir():
        path /= "compile_commands.json"
    try:
        units = read_database(path)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"error: cannot read {path}: {error!r}")
    if not units:
        sys.exit(f"error: {path} has no .cu file")
    return units


def write_database(units: list[Unit], folder: Path) -> None:
    entries = [
        {"file": str(unit.file), "directory": str(unit.directory), "arguments": unit.arguments}
        for unit in units
    ]
    (folder / "compile_commands.json").write_text(json.dumps(entries))
