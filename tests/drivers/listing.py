"""Puts a binary through cruller disasm and cruller asm."""
import subprocess
import tempfile
from pathlib import Path

from scripts import intel
from tests.drivers.programs import CRULLER


def code_of(binary: Path) -> list[bytes]:
    return [kernel.code for kernel in intel.read_kernels(binary)]


def reassembly_fault(binary: Path, compares_bytes: bool = True) -> str:
    """Returns how the result differs from the binary, or nothing."""
    with tempfile.TemporaryDirectory() as folder:
        listing, copy, again = (Path(folder, name) for name in ("a.s", "b.bin", "b.s"))
        for command, source, result in (("disasm", binary, listing), ("asm", listing, copy),
                                        ("disasm", copy, again)):
            child = subprocess.run([CRULLER, command, source, "-o", result], capture_output=True)
            if child.returncode != 0:
                return f"{command} fails: {child.stderr.decode(errors='replace')}"
        if listing.read_bytes() != again.read_bytes():
            return "the assembled binary has another listing"
        is_same_file = binary.read_bytes() == copy.read_bytes()
        if compares_bytes and not is_same_file and code_of(binary) != code_of(copy):
            return "the assembled binary has other code"
    return ""
