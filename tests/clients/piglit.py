"""Runs piglit's whole `cl` profile with piglit's own runner, and prints the counts.

    python3 -m tests.clients.piglit cpu

A test that does not pass needs a reason in tests/skips.tsv, and none may crash.
"""
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from tests.drivers.programs import CRULLER, SUITES, TESTS, Run, listed_reason, read_skips

LEAST_PASSES = 695


def run_profile(device: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([CRULLER, "exec", "-d", device, "--", "piglit", "run", "cl", "-c",
                        "--timeout", "300", "--log-level", "dummy", "--overwrite", folder],
                       env=dict(os.environ, PIGLIT_COMPRESSION="none"), check=True)
        return dict(json.loads((Path(folder) / "results.json").read_text())["tests"])


def listed_name(command: str) -> str:
    """The name that tests/drivers/programs.py gives to the test."""
    path = Path(shlex.split(command)[-1])
    return next((f"{suite}/{path.relative_to(folder).with_suffix('')}"
                 for suite, folder in SUITES.items() if path.is_relative_to(folder)), command)


def main(device: str) -> int:
    skips = read_skips(TESTS / "skips.tsv")
    totals: Counter[str] = Counter()
    unexplained = 0
    for name, test in sorted(run_profile(device).items()):
        result = test["result"]
        totals[result] += 1
        if result == "pass":
            continue
        run = Run(listed_name(test["command"]), [], device, "plain")
        reason = listed_reason(run, skips) if result in ("skip", "fail") else ""
        unexplained += not reason
        print(f"{result} {name}: {reason or 'UNEXPLAINED'}")
    print(f"Of {sum(totals.values())} tests:",
          ", ".join(f"{count} {result}" for result, count in totals.most_common()))
    return 1 if unexplained or totals["pass"] < LEAST_PASSES else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
