"""Simulates the kernels of bench/kernels as Cruller and as IGC compile them, and compares the
executed instructions, the executed sends and the modelled cycles.

    python3 -m bench.executed -d skl,dg2
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from typing import Union

from bench import results
from bench.run import kernel_names
from scripts import corpus
from tests.drivers.programs import outside_environment

FIGURES = ["instructions", "sends", "cycles"]


def simulate(build: Path, name: str, device: str, args: argparse.Namespace,
             igc: bool = False) -> Union[Counter[str], str]:
    """Returns the sums over the benchmark's launches, or why its answer is wrong."""
    with tempfile.NamedTemporaryFile("r") as profile:
        environment = dict(os.environ, OCL_ICD_VENDORS=str(build.resolve() / "icd"),
                           CRULLER_DEVICES=device, CRULLER_REPORT="1", CRULLER_PROFILE=profile.name)
        if igc:
            environment |= outside_environment(build, "igc", device, args.store)
        child = subprocess.run([args.build / "bench/measure", f"-s{args.shrink}", "-r0", name],
                               env=environment, capture_output=True, text=True)
        launches = [json.loads(line) for line in profile]
    rows = [json.loads(line) for line in child.stdout.splitlines() if line.startswith("{")]
    if not rows or rows[0]["fault"]:
        return " ".join([rows[0]["fault"] if rows else "", child.stderr.strip()[-300:]])
    sums: Counter[str] = Counter()
    for launch in launches:
        if launch["kernel"] != "empty":  # which measures the cost of a launch
            sums.update({figure: launch[figure] for figure in FIGURES})
            sums["lanes"] = max(sums["lanes"], launch["lanes"])
    return sums


def compare(device: str, args: argparse.Namespace) -> bool:
    """Returns whether Cruller got every answer right."""
    baseline = "other" if args.against else "IGC"
    pairs, all_right = {}, True
    for name in kernel_names(args.names or ["main/"]):
        ours = simulate(args.build, name, device, args)
        theirs = simulate(args.against or args.build, name, device, args, igc=not args.against)
        if isinstance(ours, str):
            print(f"{name}: Cruller's code fails: {ours}")
            all_right = False
        elif isinstance(theirs, str):
            print(f"{name}: the code of {baseline} fails: {theirs}")
        else:
            pairs[name] = ours, theirs
    ratios = {figure: {name: us[figure] / them[figure] for name, (us, them) in pairs.items()}
              for figure in FIGURES}

    print(f"\n{device + ', worst first':28}{'SIMD':>8}" + "".join(f"{each:>28}" for each in FIGURES)
          + f"\n{'':36}" + f"{'Cruller':>11}{baseline:>10}{'':7}" * len(FIGURES))
    for name in sorted(pairs, key=ratios[args.sort].__getitem__, reverse=True):
        ours, theirs = pairs[name]
        print(f"{name:28}{ours['lanes']:5}/{theirs['lanes']:<2}" + "".join(
            f"{ours[each]:11}{theirs[each]:10}{ratios[each][name]:6.2f}x" for each in FIGURES))
    if pairs:
        print(f"{f'Geomean over {len(pairs)}':36}" + "".join(
            f"{geometric_mean(each.values()):27.3f}x" for each in ratios.values()), flush=True)
    if not args.names and not args.against:
        for figure, each in ratios.items():
            results.record(figure, device, list(each.values()))
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*",
                        help="parts of SET/KERNEL; the default is main/, and / is all")
    parser.add_argument("-d", "--devices", default="skl,dg2", help="a comma list")
    parser.add_argument("--shrink", type=int, default=16, help="divide each side by this")
    parser.add_argument("--sort", choices=FIGURES, default="cycles")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--against", type=Path, metavar="BUILD",
                        help="compare with another build folder of Cruller instead of IGC")
    parser.add_argument("--store", type=Path, default=corpus.CACHE / "igc", metavar="FOLDER",
                        help="where IGC's binaries are kept")
    args = parser.parse_args()
    return 0 if all([compare(device, args) for device in args.devices.split(",")]) else 1


if __name__ == "__main__":
    sys.exit(main())
