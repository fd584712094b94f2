"""Puts LLVM's TeraScale objects through Cruller's reader, checker, encoder and printer.

    python3 -m tests.drivers.llvm_binaries -d cayman execute/local-memory

A pixel shader does for every chip, and Cruller's control-flow words must equal its words.
"""
import argparse
import re
import struct
import subprocess
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

from scripts import terascale
from tests.drivers.corpus import Failure, run
from tests.drivers.programs import BUILD, CRULLER, TESTS

RAT_WRITE = re.compile(r"(MEM_RAT\w* \w+?)(?:_RTN|_INT|_UINT)* (T\d+)\S*, (T\d+).*")
BRANCH = re.compile(r"(LOOP_START_DX10|END_LOOP|LOOP_BREAK|JUMP|ELSE|POP)@\d+(POP:\d)?")


def instructions(listing: str) -> list[str]:
    """Without spaces, and without what llc leaves out of a write to memory or adds to it."""
    lines = []
    for line in re.sub(r"(;|//).*", "", listing).splitlines():
        if re.match(r"\t[^.]", line) and line.strip():
            line = RAT_WRITE.sub(r"\1\2\3", line)
            line = re.sub(r"^EXPORT\w*(T\d+).*", r"EXPORT\1", re.sub(r"[\s,]|-(?=nan)", "", line))
            lines.append(line.replace("ExecMaskPredPredicateBit", "ExecMaskPredicateBit"))
    return lines


def check_object(binary: Path, listing: Path) -> None:
    run(BUILD / "tests/r600_roundtrip", binary)
    for ours, theirs in zip_longest(instructions(run(CRULLER, "disasm", binary)),
                                    instructions(listing.read_text())):
        is_relocated = theirs and re.match(r"(-?\d+\(.*\))?@", theirs)
        if ours != theirs and not is_relocated:
            raise Failure(f"the listings differ:\n  cruller: {ours}\n  llc:     {theirs}")


def branch_words(binary: Path, kernel: str) -> dict[str, int]:
    """The second word of each kind of branch."""
    code = terascale.kernel_code(binary)[kernel]
    lines = instructions(run(CRULLER, "disasm", binary, "-k", kernel))
    return {match[1] + (match[2] or ""): struct.unpack_from("<I", code, 8 * index + 4)[0]
            for index, line in enumerate(lines) if (match := BRANCH.fullmatch(line))}


def check_shader(chip: str, folder: Path) -> None:
    binary, listing, own = folder / "shader.o", folder / "shader.s", folder / "own.o"
    llc = ["llc-15", "-march=r600", f"-mcpu={chip}", "-r600-ir-structurize=0",
           TESTS / "outside/control-flow.ll"]
    run(*llc, "-o", listing)
    run(*llc, "-filetype=obj", "-o", binary)
    check_object(binary, listing)
    run(CRULLER, "compile", TESTS / "cases/nested-loops-and-irreducible.cl", "-d", chip, "-o", own)
    ours = branch_words(own, "k_nested") | branch_words(own, "k_irreducible")
    theirs = branch_words(binary, "main")
    if len(theirs) != 7 or not theirs.items() <= ours.items():
        raise Failure(f"the control-flow words differ:\n  cruller: {ours}\n  llc:     {theirs}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", help="parts of names; the default is none")
    parser.add_argument("-d", "--devices", default="cypress", help="a comma list")
    args = parser.parse_args()
    passed = failed = refused = 0
    with tempfile.TemporaryDirectory() as name:
        binary, listing = Path(name, "program.o"), Path(name, "program.s")
        for chip in args.devices.split(","):
            has_library = args.programs and chip in terascale.CHIPS
            for program in [None, *(terascale.programs(args.programs) if has_library else [])]:
                try:
                    if not program:
                        check_shader(chip, Path(name))
                    elif subprocess.run(terascale.clang_command(program, chip, binary),
                                        capture_output=True).returncode:
                        refused += 1
                        continue
                    else:
                        run(*terascale.clang_command(program, chip, listing), "-S")
                        check_object(binary, listing)
                    passed += 1
                except Failure as failure:
                    print(f"FAILED {program.name if program else 'shader'} [{chip}]: {failure}")
                    failed += 1
    print(f"{passed} passed, {failed} failed, {refused} refused by LLVM")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
