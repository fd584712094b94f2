#!/usr/bin/env python3
"""Runs self-checking OpenCL programs through piglit's cl-program-tester and Cruller's ICD.

    tests/drivers/programs.py -d skl -m plain,spill -v switch calls

A test that does not pass is a failure, unless tests/skips.tsv gives a reason.
In the mode "check", the checker may report only the tests that overrun.

In the mode "igc", Intel's compiler builds each program, which tests the simulator on code that is
not Cruller's; "llvm" is the same for TeraScale.
In "spirv-O0" and "spirv-O2", clang and llvm-spirv turn it into SPIR-V first.
tests/outside/MODE.tsv lists the programs that those compilers refuse or miscompile.
"""
import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CRULLER_BUILD", TESTS.parent / "build"))
CRULLER = BUILD / "bin/cruller"
PIGLIT = Path(os.environ.get("PIGLIT_DIR", "/usr/lib/x86_64-linux-gnu/piglit"))
# What `cruller exec` needs under ASan. An application's leaks are not ours to judge.
PRELOAD = os.environ.get("CRULLER_TEST_PRELOAD", "")
EXEC_ENVIRONMENT = {"LD_PRELOAD": PRELOAD, "LSAN_OPTIONS": "detect_leaks=0"} if PRELOAD else {}
SUITES = {
    "cases": TESTS / "cases",
    "execute": PIGLIT / "tests/cl/program/execute",
    "build": PIGLIT / "tests/cl/program/build",
    "generated": PIGLIT / "generated_tests/cl",
    "api": PIGLIT / "bin",
}
MODES = ["plain", "spill", "simd=8", "simd=16", "simd=32", "block-ips", "calls"]
# These go past the end of a buffer, into its padding. In any other test that is a failure.
OVERRUNNING = {"execute/bswap", "execute/clz-optimizations", "execute/constant-load",
               "execute/pyrit-wpa-psk", "execute/builtin/atomic/atomic_int64_cmpxchg-local",
               "generated/vload/*"}
FAMILIES = {
    "R600": ["r600", "r630", "rs880", "rv670"],
    "R700": ["rv710", "rv730", "rv770"],
    "Evergreen": ["cedar", "redwood", "juniper", "cypress", "sumo", "caicos", "turks", "barts"],
    "Cayman": ["cayman"],
}
OUTSIDE_COMPILERS = ["igc", "llvm", "spirv-O0", "spirv-O2"]
# What LLVM cannot compile for TeraScale, and what is beyond a chip, is counted as skipped.
REFUSAL = re.compile(r"^llvm-\w+ refused|:\d+: error: .*; the first chip with (?:that|them) is \w+",
                     re.MULTILINE)
OVERRUN = re.compile(r"^cruller: \w+: warning: .* which has \d+ bytes", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    name: str
    command: list[str]
    device: str
    mode: str


def for_opencl_3(test: Path, scratch: Path) -> list[Path]:
    """If the test asks for OpenCL C 2.0, a copy that builds as OpenCL C 3.0 instead."""
    demand = b"clc_version_min: 20"
    if demand not in test.read_bytes():
        return []
    copy = scratch / test.name
    copy.write_bytes(test.read_bytes().replace(demand, b"build_options: -cl-std=CL3.0"))
    return [copy]


def suite_commands(suite: str, scratch: Path) -> dict[str, list[str]]:
    """The command of each test, by name. The api suite holds piglit's tests that are in C."""
    folder = SUITES[suite]
    tester = PIGLIT / "bin/cl-program-tester"
    if suite == "api":
        return {f"api/{path.name}": [str(path)]
                for path in sorted(folder.glob("cl-*")) if path != tester}
    return {f"{suite}/{path.relative_to(folder).with_suffix('')}{suffix}": [str(tester), str(file)]
            for path in sorted(folder.rglob("*")) if path.suffix in (".cl", ".program_test")
            for suffix, file in zip(["", "@CL3.0"], [path, *for_opencl_3(path, scratch)])}


def outside_compiler(run: Run) -> str:
    return next((mode for mode in run.mode.split("+") if mode in OUTSIDE_COMPILERS), "")


def outside_environment(build: Path, compiler: str, device: str, store: Path) -> dict[str, str]:
    """What tests/outside/preload.c needs. To ocloc, plain dg2 is an early stepping."""
    product = "" if "spirv" in compiler else {"dg2": "dg2-g10"}.get(device, device)
    cache = store.resolve() / (product or compiler)
    cache.mkdir(parents=True, exist_ok=True)
    return {"LD_PRELOAD": f"{PRELOAD} {build.resolve()}/tests/liboutside_preload.so".lstrip(),
            "OUTSIDE_SCRIPT": str(TESTS / "outside/compile"),
            "OUTSIDE_COMPILER": f"{compiler}-{product}" if product else compiler,
            "OUTSIDE_CACHE": str(cache)}


def execute(run: Run, args: argparse.Namespace) -> tuple[str, str]:
    """Returns the result and the output. A test with a skipped part counts as skipped."""
    switches = "verify" if run.mode == "plain" else "verify," + run.mode.replace("+", ",")
    environment = dict(os.environ, CRULLER_DEBUG=switches, PIGLIT_SOURCE_DIR=str(PIGLIT),
                       **EXEC_ENVIRONMENT)
    if outside_compiler(run):
        store = Path(os.environ.get("OUTSIDE_CACHE", BUILD / "tests/outside"))
        environment |= outside_environment(BUILD, outside_compiler(run), run.device, store)
    check = ["--check"] if "check" in run.mode.split("+") else []
    command = [str(CRULLER), "exec", "-d", run.device, *check, "--", *run.command]
    try:
        child = subprocess.run(command, env=environment, timeout=args.timeout, text=True,
                               errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except subprocess.TimeoutExpired:
        return "timeout", ""
    reports = [json.loads(line.removeprefix("PIGLIT: "), strict=False)
               for line in child.stdout.splitlines() if line.startswith('PIGLIT: {"result"')]
    if not reports or child.returncode < 0:
        return "crash", child.stdout
    result = reports[-1]["result"]
    overruns = any(fnmatch(run.name, each) for each in OVERRUNNING)
    if OVERRUN.search(child.stdout) and not overruns:
        result = "overrun"
    if "the checker found" in child.stdout:
        return "pass" if overruns and "out-of-bounds" in child.stdout else "reported", child.stdout
    return "skip" if result == "pass" and '"skip"}' in child.stdout else result, child.stdout


def read_skips(path: Path) -> list[dict[str, str]]:
    with open(path) as table:
        return list(csv.DictReader(table, delimiter="\t"))


def listed_reason(run: Run, skips: list[dict[str, str]]) -> str:
    """A row's devices are patterns, or the names of FAMILIES."""
    return next((row["reason"] for row in skips if fnmatch(run.name, row["test"])
                 and any(fnmatch(run.device, each) or run.device in FAMILIES.get(each, [])
                         for each in row["devices"].split(","))), "")


def first_complaint(output: str) -> str:
    words = ("error", "cruller:", "Expecting", "Could not", "Failed")
    return next((line.strip()[:160] for line in output.splitlines()
                 if any(word in line for word in words)), "")


def report(runs: list[Run], args: argparse.Namespace) -> Counter[str]:
    own_skips = read_skips(TESTS / "skips.tsv")
    outside_skips = {name: read_skips(TESTS / f"outside/{name}.tsv") for name in OUTSIDE_COMPILERS}
    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        for run, (result, output) in zip(runs, pool.map(lambda run: execute(run, args), runs)):
            skips = outside_skips.get(outside_compiler(run), []) + own_skips
            label, reason = f"{run.name} [{run.device}, {run.mode}]", listed_reason(run, skips)
            if result == "fail" and not reason and (refusal := REFUSAL.search(output)):
                reason = refusal[0].split("error: ")[-1]
            if result == "pass" and not reason:
                totals["passed"] += 1
            elif result in ("skip", "fail", "overrun") and reason:
                totals["skipped"] += 1
                print(f"skipped {label}: {reason}")
            else:
                totals["failed"] += 1
                why = {"pass": "passes, yet skips.tsv lists it",
                       "skip": "skips, and skips.tsv does not say why"}.get(result, result)
                details = "\n" + output if args.verbose else first_complaint(output)
                print(f"FAILED {label}: {why}. {details}", flush=True)
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="parts of test names; the default is all")
    parser.add_argument("-d", "--devices", default="skl", help="a comma list")
    parser.add_argument("-m", "--modes", default="plain",
                        help=f"a comma list of {', '.join(MODES)}; or all; + combines them")
    parser.add_argument("-s", "--suites", default="cases,execute",
                        help=f"a comma list of {', '.join(SUITES)}")
    parser.add_argument("-v", "--verbose", action="store_true", help="show failing tests' output")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one test")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        tests = [(name, command) for suite in args.suites.split(",")
                 for name, command in suite_commands(suite, Path(scratch)).items()
                 if not args.names or any(part in name for part in args.names)]
        modes = MODES if args.modes == "all" else args.modes.split(",")
        runs = [Run(name, command, device, mode)
                for device in args.devices.split(",") for mode in modes for name, command in tests]
        totals = report(runs, args)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] or not runs else 0


if __name__ == "__main__":
    sys.exit(main())
