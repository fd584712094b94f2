"""Compiles the corpus with Cruller and with another compiler, and compares time, memory and code.

The other is ocloc, or for a TeraScale chip clang 15. That compiles little of the corpus, so there
piglit's execution tests and every sixth of its builtin tests are added.

Run it from the top folder, as `make bench` or `python3 -m bench.compile`.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

from bench import results
from scripts import corpus, intel, terascale


@dataclass
class Result:
    cpu_ms: float
    peak_mib: float
    kernels: dict[str, dict[str, int]]  # instructions, lanes and scratch_bytes, by name


Pairs = dict[str, tuple[Result, Result]]  # ours and the baseline's, by program


def cpu_ms(command: list[str]) -> Optional[float]:
    """The user and system time of the whole process; None if it fails."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return None if child.returncode else (usage.ru_utime + usage.ru_stime) * 1000


def count_code(binary: Path, device: str) -> dict[str, dict[str, int]]:
    """On TeraScale an instruction is an ALU bundle."""
    if device in terascale.CHIPS:
        return terascale.count_bundles(binary)
    return {kernel.name: {
        "instructions": len(intel.instructions(intel.iga_listing(kernel, device))),
        "lanes": kernel.lanes,
        "scratch_bytes": kernel.scratch_bytes,
    } for kernel in intel.read_kernels(binary)}


def measure(command: list[str], binary: Path, device: str) -> Optional[Result]:
    """Takes the best of up to ten runs, or as many as fit in 0.3 s."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child inherits its parent's peak, so the parent must be smaller than Python.
        first = cpu_ms(["time", "-f", "%M", "-o", peak.name, *command])
        if first is None:
            return None
        peak_mib = int(peak.read()) / 1024
    times = [first]
    while len(times) < 10 and sum(times) < 300:
        times.append(cpu_ms(command) or first)
    return Result(min(times), peak_mib, count_code(binary, device))


def run_cruller(cruller: Path, program: corpus.Program, device: str) -> Optional[Result]:
    binary = corpus.CACHE / "cruller" / device / f"{program.name}.bin"
    binary.parent.mkdir(parents=True, exist_ok=True)
    return measure([str(cruller), "compile", str(program.source), "-d", device, "-o", str(binary),
                    *program.options], binary, device)


def run_peer(store: Path, reuse: bool, program: corpus.Program, device: str) -> Optional[Result]:
    binary = store / device / f"{program.name}.bin"
    record = binary.with_suffix(".json")
    if not (reuse and record.exists()):
        binary.parent.mkdir(parents=True, exist_ok=True)
        command = terascale.clang_command if device in terascale.CHIPS else intel.ocloc_command
        result = measure(command(program, device, binary), binary, device)
        record.write_text(json.dumps(result and asdict(result)))
    fields = json.loads(record.read_text())
    return Result(**fields) if fields else None


def code_ratio(ours: dict[str, int], theirs: dict[str, int]) -> float:
    return ours["instructions"] / ours["lanes"] / (theirs["instructions"] / theirs["lanes"])


def kernel_rows(pairs: Pairs) -> list[tuple[float, str, dict[str, int], dict[str, int]]]:
    return sorted(((code_ratio(kernel, theirs.kernels[name]), f"{program}:{name}", kernel,
                    theirs.kernels[name])
                   for program, (ours, theirs) in pairs.items()
                   for name, kernel in ours.kernels.items()
                   if kernel["instructions"] and theirs.kernels.get(name, {}).get("instructions")),
                  reverse=True)


def print_program(name: str, ours: Result, theirs: Result) -> None:
    ratios = [row[0] for row in kernel_rows({name: (ours, theirs)})]
    print(f"{name:40}{ours.cpu_ms:9.1f}{theirs.cpu_ms:9.1f}{theirs.cpu_ms / ours.cpu_ms:8.1f}x"
          f"{ours.peak_mib:9.1f}{theirs.peak_mib:8.1f}"
          + (f"{geometric_mean(ratios):12.2f}x" if ratios else ""), flush=True)


def print_summary(pairs: Pairs, baseline: str, shown: int) -> None:
    rows = kernel_rows(pairs)
    print(f"\n{'Kernel, worst first':64}{'per lane':>9}{'Cruller':>16}{baseline:>16}   scratch")
    for ratio, name, *sides in rows[:shown]:
        print(f"{name[-63:]:64}{ratio:8.2f}x"
              + "".join(f"{side['instructions']:9} SIMD{side['lanes']:<2}" for side in sides)
              + "   " + " / ".join(str(side["scratch_bytes"]) for side in sides))
    speed = {name: theirs.cpu_ms / ours.cpu_ms for name, (ours, theirs) in pairs.items()}
    memory = {name: ours.peak_mib / theirs.peak_mib for name, (ours, theirs) in pairs.items()}
    slowest, largest = min(speed, key=speed.__getitem__), max(memory, key=memory.__getitem__)
    print(f"\nAgainst {baseline}, over {len(pairs)} programs and {len(rows)} kernels:\n"
          f"  CPU time               {geometric_mean(speed.values()):.2f}x less by geomean; "
          f"worst {speed[slowest]:.2f}x ({slowest})\n"
          f"  peak memory            {geometric_mean(memory.values()):.3f}x by geomean; "
          f"worst {memory[largest]:.3f}x ({largest})")
    if rows:
        print(f"  instructions per lane  {geometric_mean(row[0] for row in rows):.3f}x by geomean; "
              f"worst {rows[0][0]:.2f}x ({rows[0][1]})\n"
              f"  kernels using scratch  {sum(row[2]['scratch_bytes'] > 0 for row in rows)}, "
              f"against {sum(row[3]['scratch_bytes'] > 0 for row in rows)}")


def compare(args: argparse.Namespace, device: str) -> bool:
    """Returns whether Cruller compiled everything."""
    baseline = "other" if args.against else "clang" if device in terascale.CHIPS else "ocloc"
    print(f"\n{device:40}{'CPU ms':>18}{'':9}{'peak MiB':>17}{'instructions':>13}\n"
          f"{'':40}{'Cruller':>9}{baseline:>9}{'faster':>9}{'Cruller':>9}{baseline:>8}"
          f"{'per lane':>13}")
    pairs: Pairs = {}
    compiled_all = True
    for program in (corpus.captured(args.captured, args.programs) if args.captured
                    else terascale.programs(args.programs) if device in terascale.CHIPS
                    else corpus.programs(args.programs)):
        theirs = (run_cruller(args.against, program, device) if args.against
                  else run_peer(args.store.resolve(), args.reuse, program, device))
        ours = run_cruller(args.cruller, program, device)
        if ours and theirs:
            pairs[program.name] = ours, theirs
            print_program(program.name, ours, theirs)
        else:
            print(f"{program.name:40}  {baseline if ours else 'Cruller'} fails", flush=True)
            compiled_all &= ours is not None
    if pairs:
        print_summary(pairs, baseline, args.worst)
    if pairs and not args.programs and not args.against and not args.captured:
        results.record("compile", device, [them.cpu_ms / us.cpu_ms for us, them in pairs.values()])
        results.record("static", device, [row[0] for row in kernel_rows(pairs)])
    return compiled_all


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="parts of names; the default is all")
    parser.add_argument("-d", "--devices", default="skl", help="a comma list")
    parser.add_argument("--cruller", type=Path, default=Path("build/bin/cruller"))
    parser.add_argument("--against", type=Path, metavar="CRULLER",
                        help="compare with another build of Cruller instead")
    parser.add_argument("--store", type=Path, default=corpus.CACHE / "ocloc", metavar="FOLDER",
                        help="where the other compiler's binaries and figures are kept")
    parser.add_argument("--captured", type=Path, metavar="FOLDER",
                        help="compile what bench.capture kept there, instead of the corpus")
    parser.add_argument("--reuse", action="store_true", help="use its stored figures")
    parser.add_argument("--worst", type=int, default=25, metavar="N", help="kernels to list")
    args = parser.parse_args()
    return 0 if all([compare(args, device) for device in args.devices.split(",")]) else 1


if __name__ == "__main__":
    sys.exit(main())
