"""Makes the self-contained tarball and wheel. `tool/dev dist` runs it.

usage: dist.py CONDA_PREFIX BUILD_FOLDER [--quick]
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import profiles

ROOT = Path(__file__).resolve().parents[2]
GLIBC = (2, 28)
PLATFORM = "manylinux_{}_{}_x86_64".format(*GLIBC)
OF_GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux-x86-64)\.so")
# It comes first in the link, so that it stands in for the C library's malloc.
ALLOCATOR = "-Wl,--push-state,--no-as-needed,-ltcmalloc_minimal,--pop-state"
# BOLT needs them. The linker would warn of those that it drops from glibc's notes.
RELOCATIONS = "-Wl,--emit-relocs,--no-warnings"
# Their code is in the program itself, or their headers are beside it.
LINKED_IN = ("llvmdev", "clangdev")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(kit: Path, folder: Path, stage: Path, tuning: str = "") -> None:
    flags = f"--sysroot={kit}/x86_64-conda-linux-gnu/sysroot -ffile-prefix-map={ROOT}/="
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_PREFIX_PATH": kit,
        "CMAKE_C_COMPILER": kit / "bin/clang",
        "CMAKE_CXX_COMPILER": kit / "bin/clang++",
        "CMAKE_C_FLAGS": flags,
        "CMAKE_CXX_FLAGS": flags,
        "CMAKE_CXX_FLAGS_RELEASE": f"-O2 -DNDEBUG -flto=thin {tuning}",
        "CMAKE_AR": kit / "bin/llvm-ar",
        "CMAKE_RANLIB": kit / "bin/llvm-ranlib",
        "CMAKE_EXE_LINKER_FLAGS": f"-fuse-ld=lld -L{kit}/lib {ALLOCATOR} {RELOCATIONS}",
        "LLVM_DIR": kit / "lib/cmake/llvm",
        "COHORT_SELF_CONTAINED": "ON",
        "COHORT_BUILD_TESTS": "OFF",
    }
    options = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *options], check=True)
    subprocess.run(["cmake", "--build", folder, "--parallel", str(os.cpu_count())], check=True)
    output_of("cmake", "--install", folder, "--prefix", stage)


def build_tuned(kit: Path, work: Path, stage: Path) -> object:
    """Returns what the program reported before it was tuned."""
    program, counts, profile = stage / "bin/cohort-tidy", work / "counts", work / "cohort.profdata"
    build(kit, work / "counting", stage, profiles.counting_flags(counts))
    report = profiles.record(program, counts, profile)
    program.unlink()  # CMake installs only what is newer.
    build(kit, work / "guided", stage, profiles.guided_flags(profile))
    profiles.lay_out(program, work / "layout.fdata")
    return report


def bundle_libraries(kit: Path, stage: Path) -> list[Path]:
    """Copies in all that the program loads, but for glibc. Returns the originals."""
    originals: list[Path] = []
    files = [stage / "bin/cohort-tidy"]
    for file in files:
        for name in output_of("patchelf", "--print-needed", file).split():
            copy = stage / "lib/cohort" / name
            if not OF_GLIBC.match(name) and copy not in files:
                originals.append((kit / "lib" / name).resolve())
                files.append(shutil.copy(originals[-1], copy))
    for file in files:
        output_of("strip", "--strip-unneeded", file)
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN:$ORIGIN/../lib/cohort", file)
        versions = re.findall(r"GLIBC_(\d+)\.(\d+)", output_of("objdump", "-p", file))
        if max(((int(major), int(minor)) for major, minor in versions), default=GLIBC) > GLIBC:
            sys.exit(f"{file.name} needs a newer glibc than {PLATFORM} has")
    return originals


def add_notices(kit: Path, libraries: list[Path], stage: Path) -> None:
    """Each bundled package's licences, as conda-forge ships them."""
    lines = ["This package holds conda-forge's builds of these. Their notices are beside this.", ""]
    notices = stage / "share/doc/cohort/notices"
    for record in sorted((kit / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if package["name"] in LINKED_IN or any(kit / f in libraries for f in package["files"]):
            texts = [kit / f for f in package["files"] if f.startswith("share/licenses/")]
            texts += Path(package["extracted_package_dir"]).glob("info/licenses/**/*")
            (notices / package["name"]).mkdir(parents=True)
            for text in filter(Path.is_file, texts):
                shutil.copy(text, notices / package["name"])
            lines.append(f"{package['name']} {package['version']}: {package['license']}")
    (notices / "README").write_text("\n".join(lines) + "\n")


def make_wheel(stage: Path, version: str, scratch: Path, out: Path) -> None:
    """The package's folder is the prefix, so the program finds its files as in the tarball."""
    shutil.copytree(stage, scratch / "cohort_tidy")
    shutil.copytree(
        ROOT / "tool/python",
        scratch,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    info = scratch / f"cohort_tidy-{version}.dist-info"
    shutil.copytree(stage / "share/doc/cohort/notices", info / "licenses")
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: cohort-tidy\nVersion: {version}\n"
        "Summary: Checks CUDA barriers, races and pipelines, with no GPU\n"
        "Requires-Python: >=3.9\n"
    )
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: cohort\nRoot-Is-Purelib: false\nTag: py3-none-{PLATFORM}\n"
    )
    (info / "entry_points.txt").write_text(
        "[console_scripts]\ncohort-tidy = cohort_tidy.__main__:main\n"
    )
    output_of("wheel", "pack", scratch, "--dest-dir", out)


def main() -> None:
    kit, top = (Path(each).resolve() for each in sys.argv[1:3])
    os.environ["PATH"] = f"{kit}/bin{os.pathsep}{os.environ['PATH']}"
    work, out = top / "self-contained", top / "dist"
    stage, scratch = work / "stage", work / "wheel"
    for folder in (out, stage, scratch):
        shutil.rmtree(folder, ignore_errors=True)
    out.mkdir(parents=True)
    report = None
    if "--quick" in sys.argv:
        build(kit, work / "plain", stage)
    else:
        report = build_tuned(kit, work, stage)
    add_notices(kit, bundle_libraries(kit, stage), stage)
    if report and profiles.train(stage / "bin/cohort-tidy") != report:
        sys.exit("tuning has changed what the program reports")
    version = output_of(stage / "bin/cohort-tidy", "--version").split()[1]
    name = f"cohort-{version}-linux-x86_64"
    tar = ["tar", "--owner=0", "--group=0", f"--transform=s/^stage/{name}/", "-C", str(work)]
    output_of(*tar, "-czf", out / f"{name}.tar.gz", "stage")
    make_wheel(stage, version, scratch, out)
    print(*sorted(out.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
