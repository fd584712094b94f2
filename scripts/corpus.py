"""The real programs of tests/corpus.tsv, which are unpacked from Debian packages on first use.

They go to .cache/corpus, or to the folder that CRULLER_CORPUS names.
"""
import csv
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CACHE = PROJECT / ".cache"
ROOT = Path(os.environ.get("CRULLER_CORPUS", CACHE / "corpus")).resolve()


@dataclass(frozen=True)
class Program:
    name: str
    source: Path
    options: list[str]


def unpack(packages: set[str]) -> None:
    print("Fetching the corpus:", *sorted(packages), file=sys.stderr)
    (ROOT / "stub").mkdir(parents=True, exist_ok=True)
    (ROOT / "stub/for_eclipse.h").touch()  # silx and pyFAI include it, but do not ship it
    with tempfile.TemporaryDirectory() as folder:
        download = ["apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root", *packages]
        if subprocess.run(download, cwd=folder).returncode != 0:
            sys.exit(f"Run 'apt-get update', or unpack those Debian 12 packages into {ROOT}")
        for archive in Path(folder).glob("*.deb"):
            subprocess.run(["dpkg", "-x", archive, ROOT], check=True)


def read_program(row: dict[str, str]) -> Program:
    """A row may join several files, as its application does. It is named by the outer two."""
    parts = [ROOT / path for path in row["path"].split("+")]
    stem = "+".join(dict.fromkeys([parts[0].stem, parts[-1].stem]))
    name = row["package"].removeprefix("python3-").removesuffix("-data") + "/" + stem
    source = parts[0]
    if len(parts) > 1:
        source = CACHE / "joined" / f"{name}.cl"
        text = b"\n".join(part.read_bytes() for part in parts)
        if not source.exists() or source.read_bytes() != text:
            source.parent.mkdir(parents=True, exist_ok=True)
            source.write_bytes(text)
    options = [word.replace("{root}", str(ROOT)) for word in row["options"].split()]
    return Program(name, source, options)


def programs(patterns: list[str]) -> list[Program]:
    """The programs whose names contain any of the patterns; all, if there is none."""
    with open(PROJECT / "tests/corpus.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    missing = {row["package"] for row in rows
               if not all((ROOT / path).exists() for path in row["path"].split("+"))}
    if missing:
        unpack(missing)
    chosen = [program for program in map(read_program, rows)
              if not patterns or any(pattern in program.name for pattern in patterns)]
    return chosen or sys.exit("No program of the corpus has such a name")


def captured(folder: Path, patterns: list[str]) -> list[Program]:
    """The programs that bench.capture kept in the folder, chosen in the same way."""
    found = [Program(str(path.relative_to(folder).with_suffix("")), path.with_suffix(".cl"),
                     shlex.split(path.read_text())) for path in sorted(folder.glob("*/*.options"))]
    return ([each for each in found if not patterns or any(part in each.name for part in patterns)]
            or sys.exit(f"{folder} has no such program"))


if __name__ == "__main__":
    for each in programs(sys.argv[1:]):
        print(each.name, each.source, *each.options)
