"""Compiles the corpus, and has Intel's tools and driver judge each binary.

    python3 -m tests.drivers.corpus -d skl darktable/basic
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path

from scripts import corpus, intel
from tests.drivers.listing import reassembly_fault
from tests.drivers.programs import CRULLER


class Failure(Exception):
    pass


def run(*command: object, debug: str = "") -> str:
    child = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                           errors="replace", env=dict(os.environ, CRULLER_DEBUG=debug), timeout=300)
    if child.returncode != 0:
        raise Failure(f"{command[0]} exits with {child.returncode}:\n"
                      + (child.stdout + child.stderr)[-1500:])
    return child.stdout


def check_listing(binary: Path, device: str) -> None:
    parts = re.split(r"^// kernel (\w+):.*", run(CRULLER, "disasm", binary), flags=re.M)
    listings = dict(zip(parts[1::2], parts[2::2]))
    kernels = intel.read_kernels(binary)
    if set(listings) != {kernel.name for kernel in kernels}:
        raise Failure("the listing and the metadata name different kernels")
    for kernel in kernels:
        expected = intel.instructions(intel.iga_listing(kernel, device))
        for ours, theirs in zip_longest(intel.instructions(listings[kernel.name]), expected):
            if ours != theirs:
                raise Failure(f"in {kernel.name}:\n  cruller: {ours}\n  iga64:   {theirs}")


def check_validity(binary: Path) -> None:
    if "Binary is VALID" not in run("ocloc", "validate", "-file", binary):
        raise Failure("ocloc does not call the binary valid")


def check(program: corpus.Program, device: str) -> str:
    """Returns what is wrong, or nothing."""
    with tempfile.TemporaryDirectory() as folder:
        binary, again = Path(folder, "program.bin"), Path(folder, "again.bin")
        command = [CRULLER, "compile", program.source, "-d", device, *program.options,
                   *(["-S"] if device == "cpu" else []), "-o"]  # a CPU binary holds no code
        try:
            run(*command, binary)
            run(*command, again, debug="verify")
            if binary.read_bytes() != again.read_bytes():
                raise Failure("a second compile gives other bytes")
            if device != "cpu" and (fault := reassembly_fault(binary)):
                raise Failure(fault)
            if device in intel.DEVICES:
                check_listing(binary, device)
            if device in intel.DEVICES and intel.DEVICES[device].driver:
                check_validity(binary)
                run(sys.executable, "-m", "tests.drivers.intel_driver", device, binary)
        except (Failure, subprocess.SubprocessError) as failure:
            return str(failure)
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="parts of names; the default is all")
    parser.add_argument("-d", "--devices", default="skl", help="a comma list")
    args = parser.parse_args()
    cases = [(program, device) for device in args.devices.split(",")
             for program in corpus.programs(args.programs)]
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = pool.map(lambda case: check(*case), cases)
        for (program, device), fault in zip(cases, faults):
            if fault:
                print(f"FAILED {program.name} [{device}]: {fault}", flush=True)
                failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
