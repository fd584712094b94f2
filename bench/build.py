"""Times clBuildProgram on the corpus in a warm process, through Cruller's driver and through
Intel's with no GPU.

    python3 -m bench.build -d skl,dg2
"""
import argparse
import json
import os
import shlex
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from ctypes import byref, c_char_p
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

from bench import results
from scripts import corpus, intel
from tests.drivers.intel_driver import Driver

Times = dict[str, Optional[float]]  # in CPU milliseconds, by program; None if it does not build


def build_once(driver: Driver, source: bytes, options: str) -> Optional[float]:
    program = driver.create("clCreateProgramWithSource", driver.context, 1,
                            byref(c_char_p(source)), None)
    start = time.process_time()
    error = driver.library.clBuildProgram(program, 0, None, options.encode(), None, None)
    elapsed = (time.process_time() - start) * 1000
    driver.call("clReleaseProgram", program)
    return None if error else elapsed


def time_programs(environment: dict[str, str], programs: list[corpus.Program]) -> Times:
    """Takes the best of up to five builds, or as many as fit in 0.3 s. A comment makes each
    source new, so that no cache has it."""
    os.environ.update(environment)
    times: Times = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        driver = Driver()
        build_once(driver, b"kernel void warm(global float *x) { *x = sin(*x); }", "")
        for program in programs:
            runs: list[float] = []
            while len(runs) < 5 and sum(runs) < 300:
                source = program.source.read_bytes() + f"\n// {time.time_ns()}\n".encode()
                options = shlex.join(program.options).replace("'", "")
                if (elapsed := build_once(driver, source, options)) is None:
                    break
                runs.append(elapsed)
            times[program.name] = min(runs, default=None)
    return times


def in_own_process(environment: dict[str, str], programs: list[corpus.Program]) -> Times:
    with ProcessPoolExecutor(1) as process:
        return process.submit(time_programs, environment, programs).result()


def intel_times(device: str, programs: list[corpus.Program], args: argparse.Namespace) -> Times:
    record = args.store / f"{device}.json"
    times: Times = json.loads(record.read_text()) if args.reuse and record.exists() else {}
    missing = [program for program in programs if program.name not in times]
    if missing:
        times |= in_own_process(intel.driver_environment(device), missing)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(times))
    return times


def compare(device: str, args: argparse.Namespace) -> bool:
    """Returns whether Cruller built everything."""
    programs = corpus.programs(args.programs)
    ours = in_own_process({"OCL_ICD_VENDORS": str(args.build.resolve() / "icd"),
                           "CRULLER_DEVICES": device}, programs)
    theirs = intel_times(device, programs, args)
    print(f"\n{device + ', CPU ms':40}{'Cruller':>9}{'Intel':>10}{'faster':>9}")
    ratios = {}
    for name, our_time in ours.items():
        their_time = theirs[name]
        if our_time and their_time:
            ratios[name] = their_time / our_time
            print(f"{name:40}{our_time:9.2f}{their_time:10.1f}{ratios[name]:8.1f}x")
        else:
            print(f"{name:40}  {'Intel' if our_time else 'Cruller'} fails")
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        print(f"{geometric_mean(ratios.values()):.1f}x as fast by geomean over {len(ratios)}; "
              f"worst {ratios[worst]:.1f}x ({worst})", flush=True)
    if ratios and not args.programs:
        results.record("build", device, list(ratios.values()))
    return all(ours.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", help="parts of names; the default is all")
    parser.add_argument("-d", "--devices", default="skl,dg2", help="a comma list")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--store", type=Path, default=corpus.CACHE / "intel", metavar="FOLDER",
                        help="where the figures of Intel's driver are kept")
    parser.add_argument("--reuse", action="store_true", help="use those stored figures")
    args = parser.parse_args()
    return 0 if all([compare(device, args) for device in args.devices.split(",")]) else 1


if __name__ == "__main__":
    sys.exit(main())
