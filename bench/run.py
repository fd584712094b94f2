"""Times the kernels of bench/kernels on a device of Cruller's, beside other OpenCL platforms.

    python3 -m bench.run --peer intel=PREFIX/etc/OpenCL/vendors --peer pocl=/etc/OpenCL/vendors
"""
import argparse
import hashlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, Optional

from bench import results
from scripts.corpus import CACHE, PROJECT

KERNELS = PROJECT / "bench/kernels"
SMALL = 16  # the shrink at which a launch is a small part of the time to the first result
CHECKING = {"CRULLER_CHECK": "1", "OCLGRIND_DATA_RACES": "1"}
Row = dict[str, Any]
Passes = dict[str, list[str]]  # the kernels that each platform gets right


@dataclass(frozen=True)
class Platform:
    name: str
    vendors: Path
    store: Optional[Path] = None  # where a peer's figures are kept


def kernel_names(parts: list[str]) -> list[str]:
    names = [f"{path.parent.name}/{path.stem}" for path in sorted(KERNELS.glob("*/*.cl"))]
    return ([name for name in names if any(part in name for part in parts)]
            or sys.exit("No kernel has such a name"))


def measure(platform: Platform, names: list[str], shrink: int, runs: int,
            args: argparse.Namespace) -> list[Row]:
    """A row for each kernel, and a last for the process; or one that tells of a failure."""
    sources = b"".join((KERNELS / f"{name}.cl").read_bytes() for name in names)
    mode = " check" if args.check else ""
    key = hashlib.sha256(sources + f"{shrink} {runs}{mode}".encode()).hexdigest()[:16]
    record = platform.store and platform.store / f"{key}.json"
    if record and args.reuse and record.exists():
        return list(json.loads(record.read_text()))
    child = subprocess.run(
        [args.build / "bench/measure", f"-s{shrink}", f"-r{runs}", *names], capture_output=True,
        text=True, env=dict(os.environ, OCL_ICD_VENDORS=str(platform.vendors), CRULLER_REPORT="1",
                            CRULLER_DEVICES=args.device, POCL_KERNEL_CACHE="0",
                            **(CHECKING if args.check else {})))
    rows = [json.loads(line) for line in child.stdout.splitlines() if line.startswith("{")]
    if len(rows) != len(names) + 1:
        rows = [{"fault": child.stderr.strip()[-600:] or f"exits with {child.returncode}"}]
    if record:
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(rows))
    return rows


def compare_kernels(platforms: list[Platform], names: list[str],
                    args: argparse.Namespace) -> Passes:
    figure, peers = "cpu_ms" if args.cpu_time else "wall_ms", platforms[1:]
    print(f"{'CPU ms' if args.cpu_time else 'Wall ms':28}"
          + "".join(f"{each.name:>10}" for each in platforms)
          + "".join(f"{'vs ' + each.name:>11}" for each in peers))
    speedups: dict[str, dict[str, float]] = {peer.name: {} for peer in peers}
    passes: Passes = {each.name: [] for each in platforms}
    for name in names:
        rows = {each.name: measure(each, [name], args.shrink, args.runs, args)[0]
                for each in platforms}
        times = {each: row[figure] for each, row in rows.items() if not row["fault"]}
        for each in times:
            passes[each].append(name)
        for peer, ratios in speedups.items():
            if peer in times and "Cruller" in times:
                ratios[name] = times[peer] / times["Cruller"]
        print(f"{name:28}" + "".join(f"{times[each]:10.2f}" if each in times else f"{'wrong':>10}"
                                     for each in rows)
              + "".join(f"{ratios[name]:10.2f}x" if name in ratios else " " * 11
                        for ratios in speedups.values())
              + "".join(f"\n    {each}: {row['fault']}" for each, row in rows.items()
                        if row["fault"]), flush=True)
    against_best = {name: min(ratios[name] for ratios in speedups.values() if name in ratios)
                    for name in set().union(*speedups.values())}
    print()
    if args.names == ["main/"] and speedups.get("oclgrind"):
        results.record("check" if args.check else "oclgrind", args.device,
                       list(speedups["oclgrind"].values()))
    for peer, ratios in {**speedups, "the best peer": against_best}.items():
        if ratios:
            worst = min(ratios, key=ratios.__getitem__)
            print(f"Against {peer}: {geometric_mean(ratios.values()):.2f}x as fast by geomean over "
                  f"{len(ratios)}; worst {ratios[worst]:.2f}x ({worst})")
    return passes


def compare_overheads(platforms: list[Platform], passes: Passes, args: argparse.Namespace) -> None:
    print(f"\n{'':12}{'source to first result, median ms':>36}{'empty launch, us':>19}"
          f"{'resident MiB':>15}")
    for platform in filter(lambda each: passes[each.name], platforms):
        shrink = max(SMALL, args.shrink)
        *kernels, process = measure(platform, passes[platform.name], shrink, 0, args)
        print(f"{platform.name:12}" + (
            f"{median(row['first_ms'] for row in kernels):36.2f}{process['empty_us']:19.2f}"
            f"{process['resident_mib']:15.1f}" if kernels else process["fault"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=["main/"],
                        help="parts of SET/KERNEL; the default is main/, and / is all")
    parser.add_argument("-d", "--device", default="cpu")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=VENDORS",
                        help="a platform, by its .icd file or a folder with only that")
    parser.add_argument("--shrink", type=int, default=1, help="divide each side by this power of 2")
    parser.add_argument("--runs", type=int, default=10, help="the best of this many")
    parser.add_argument("--cpu-time", action="store_true", help="compare CPU time, not wall time")
    parser.add_argument("--check", action="store_true",
                        help="run in the checker, and have Oclgrind look for races")
    parser.add_argument("--reuse", action="store_true", help="use the peers' stored figures")
    parser.add_argument("--store", type=Path, default=CACHE / "peers", metavar="FOLDER")
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()

    platforms = [Platform("Cruller", (args.build / "icd").resolve())]
    for name, _, vendors in (peer.partition("=") for peer in args.peer):
        platforms.append(Platform(name, Path(vendors).resolve(), args.store / name))
    names = kernel_names(args.names)
    passes = compare_kernels(platforms, names, args)
    compare_overheads(platforms, passes, args)
    return 0 if passes["Cruller"] == names else 1


if __name__ == "__main__":
    sys.exit(main())
