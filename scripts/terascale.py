"""LLVM's tools for TeraScale, and a reader of its objects that shares nothing with Cruller's."""
import os
import struct
from pathlib import Path

from scripts import corpus

CHIPS = ["cedar", "redwood", "juniper", "cypress", "sumo", "caicos", "turks", "barts", "cayman"]
PIGLIT = Path(os.environ.get("PIGLIT_DIR", "/usr/lib/x86_64-linux-gnu/piglit"))
GLOBAL_FUNCTION, LITERAL = 0x12, 253


def clang_command(program: corpus.Program, chip: str, output: Path) -> list[str]:
    """Functions that are not internal would be left in the text as unfinished code."""
    return ["clang-15", "-target", "r600--", f"-mcpu={chip}", "-O2", "-fintegrated-as",
            "-fno-crash-diagnostics", "-mllvm", "-amdgpu-internalize-symbols", "-Xclang",
            "-mlink-builtin-bitcode", "-Xclang", f"/usr/lib/clc/{chip}-r600--.bc",
            *program.options, "-x", "cl", "-c", str(program.source), "-o", str(output)]


def programs(patterns: list[str]) -> list[corpus.Program]:
    """The corpus without hashcat, piglit's execution tests, and some of its builtin tests."""
    folders = {"execute": sorted((PIGLIT / "tests/cl/program/execute").glob("*.cl")),
               "builtin": sorted((PIGLIT / "generated_tests/cl/builtin").rglob("*.cl"))[::6]}
    wants_corpus = not patterns or any(pattern.split("/")[0] not in folders for pattern in patterns)
    found = (corpus.programs(["darktable/", "silx/", "pyfai/"]) if wants_corpus else []) + [
        corpus.Program(f"{name}/{path.stem}", path, [])
        for name, paths in folders.items() for path in paths
        if not any(word in path.stem for word in ("amdgcn", "generic"))]
    return [program for program in found
            if not patterns or any(pattern in program.name for pattern in patterns)]


def kernel_code(binary: Path) -> dict[str, bytes]:
    data = binary.read_bytes()
    table, count = struct.unpack_from("<I12xH", data, 32)
    sections = [struct.unpack_from("<4xI8xIII", data, table + 40 * i) for i in range(count)]
    _, start, size, strings = next(section for section in sections if section[0] == 2)
    kernels = {}
    for name, value, length, info, index in struct.iter_unpack("<IIIBxH", data[start:start + size]):
        if info == GLOBAL_FUNCTION:
            text = sections[index][1] + value
            name += sections[strings][1]
            kernels[data[name:data.index(0, name)].decode()] = data[text:text + length]
    return kernels


def clause_bundles(words: list[int]) -> int:
    bundles = literal_pairs = position = 0
    while position < len(words):
        word = words[position]
        position += 1
        for shift in (0, 13, 32) if word >> 47 & 7 else (0, 13):
            if word >> shift & 0x1ff == LITERAL:
                literal_pairs = max(literal_pairs, 1 + (word >> shift + 11 & 1))
        if word >> 31 & 1:
            bundles, position, literal_pairs = bundles + 1, position + literal_pairs, 0
    return bundles


def count_bundles(binary: Path) -> dict[str, dict[str, int]]:
    """For Evergreen and later. The control-flow words end where the first clause begins."""
    counts = {}
    for name, code in kernel_code(binary).items():
        words = [word for word, in struct.iter_unpack("<Q", code)]
        bundles = scratch = position = 0
        end = len(words)
        while position < end:
            word = words[position]
            address, opcode = word & 0x3fffff, word >> 54 & 0xff
            if opcode & 0x80:
                bundles += clause_bundles(words[address:address + (word >> 50 & 0x7f) + 1])
            if opcode & 0x80 or opcode in (1, 2):
                end = min(end, address)
            scratch |= opcode == 0x50
            position += 1
        counts[name] = {"instructions": bundles, "lanes": 64, "scratch_bytes": 16 * scratch}
    return counts
