"""Has Cruller's instruction and object code judged on IGC's binaries.

Every instruction must decode, pass the rule checker, encode to the same bytes and print as iga64
prints it. The zebin, read and written again, must satisfy `ocloc validate`.

    python3 -m tests.drivers.igc_binaries -d skl,dg2 -s cases,execute,corpus

Debian 12's tools do not know bmg. For that, put a newer ocloc and iga64 first on the PATH.
"""
import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path

from scripts import corpus, intel
from tests.drivers.listing import reassembly_fault
from tests.drivers.programs import BUILD, SUITES

intel.DEVICES.setdefault("bmg", intel.Device("bmg", "2", "bmg"))


def suite_programs(suite: str) -> list[corpus.Program]:
    if suite == "corpus":
        return corpus.programs([])
    # ocloc 22.43 cannot compile its own header for pvc as OpenCL C 3.0.
    standard = ["-cl-std=CL2.0"] if suite == "cases" else []
    return [corpus.Program(f"{suite}/{path.stem}", path, standard)
            for path in sorted(SUITES[suite].rglob("*.cl"))]


def compile_with_igc(program: corpus.Program, device: str, store: Path) -> Path | None:
    """None if ocloc refuses the program, as it does doubles on a device that has none."""
    binary = store / device / f"{program.name}.bin"
    refusal = binary.with_suffix(".refused")
    if not binary.exists() and not refusal.exists():
        binary.parent.mkdir(parents=True, exist_ok=True)
        child = subprocess.run(intel.ocloc_command(program, device, binary), capture_output=True)
        for suffixed in binary.parent.glob(f"{binary.name}.bin"):  # a newer ocloc's name for it
            suffixed.rename(binary)
        if not binary.exists():
            refusal.write_bytes(child.stdout + child.stderr)
    return binary if binary.exists() else None


def lines_of(listing: str) -> list[str]:
    return [" ".join(line.split("//")[0].split())
            for line in intel.with_truth_tables(listing).splitlines()]


def is_valid(binary: Path) -> bool:
    verdict = subprocess.run(["ocloc", "validate", "-file", binary], capture_output=True).stdout
    return b"Binary is VALID" in verdict


def judge(binary: Path, device: str) -> tuple[int, list[str]]:
    """Returns the number of instructions, and what is wrong."""
    with tempfile.TemporaryDirectory() as folder:
        code, copy = Path(folder, "code"), Path(folder, "copy")
        ours = subprocess.run([BUILD / "tests/gen_roundtrip", binary, code, copy],
                              capture_output=True, text=True)
        faults = ours.stderr.splitlines()
        if ours.returncode != 0 and not faults:
            faults.append(f"gen_roundtrip exits with {ours.returncode}")
        if not copy.exists() or not code.stat().st_size:
            return 0, faults
        theirs = subprocess.run(["iga64", "-d", f"-p={intel.DEVICES[device].iga}", code],
                                capture_output=True, text=True)
        pairs = zip_longest(lines_of(ours.stdout), lines_of(theirs.stdout.rstrip()), fillvalue="")
        faults += [f"the text differs: {a} | iga64: {b}" for a, b in pairs if a != b]
        # ocloc 22.43 rejects IGC's own SIMD16 kernels for pvc: it assumes 32-byte registers.
        if not is_valid(copy) and is_valid(binary):
            faults.append("ocloc rejects the copy")
        # On bdw, the text has no place for the region of a send's payload.
        faults += filter(None, [reassembly_fault(binary, compares_bytes=device != "bdw")])
        return len(intel.instructions(ours.stdout)), faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="parts of names; the default is all")
    parser.add_argument("-d", "--devices", default="skl", help="a comma list")
    parser.add_argument("-s", "--suites", default="cases", help="a comma list")
    parser.add_argument("--store", type=Path, default=BUILD / "igc", help="keeps ocloc's output")
    args = parser.parse_args()
    cases = [(program, device) for device in args.devices.split(",")
             for suite in args.suites.split(",") for program in suite_programs(suite)
             if not args.programs or any(part in program.name for part in args.programs)]

    def run(case: tuple[corpus.Program, str]) -> tuple[int, list[str]] | None:
        binary = compile_with_igc(*case, args.store)
        return judge(binary, case[1]) if binary else None

    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for (program, device), result in zip(cases, pool.map(run, cases)):
            if result is None:
                print(f"SKIPPED {program.name} [{device}]: ocloc refuses it")
                totals["skipped"] += 1
                continue
            count, faults = result
            first_of_each_kind = {fault.split(":")[0]: fault for fault in reversed(faults)}
            for fault in first_of_each_kind.values():
                print(f"FAILED {program.name} [{device}]: {fault}", flush=True)
            totals.update({"failed" if faults else "passed": 1, "instructions": count})
    print(", ".join(f"{totals[key]} {key}"
                    for key in ("passed", "failed", "skipped", "instructions")))
    return 1 if totals["failed"] or not totals["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
