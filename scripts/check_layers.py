"""Checks that a folder of src/ includes only from its own and lower layers, and files' lengths."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    ["base"],
    ["ir", "isa", "object"],
    ["clc", "spirv", "builtins", "opt", "lower", "regalloc", "sim", "check"],
    ["target"],
    ["compiler"],
    ["runtime"],
    ["icd", "cli"],
]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
# A simulator is a second opinion on the compiler, so it shares none of the compiler's logic.
SIMULATOR_MAY_USE = {"base", "isa", "object", "sim"}
MAX_LINES = 1000


def faults(path: Path, folder: str) -> Iterator[str]:
    lines = path.read_text(errors="replace").splitlines()
    if folder not in LEVEL:
        yield f"{path}: {folder}/ is in no layer"
        return
    if len(lines) > MAX_LINES:
        yield f"{path}: {len(lines)} lines is more than {MAX_LINES}"
    for number, line in enumerate(lines, 1):
        match = re.match(r'\s*#\s*include\s+"([^/"]+)/', line)
        if match and (LEVEL.get(match[1], len(LAYERS)) > LEVEL[folder]
                      or folder == "sim" and match[1] not in SIMULATOR_MAY_USE):
            yield f"{path}:{number}: {folder}/ may not include from {match[1]}/"


def main() -> int:
    found = [fault for path in sorted(Path("src").glob("*/**/*"))
             if path.suffix in (".c", ".h", ".cl", ".def") for fault in faults(path, path.parts[1])]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
