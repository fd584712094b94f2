"""Runs some of darktable's kernels on a picture, and compares each device's result with cpu's.

    python3 -m tests.drivers.darktable -d cypress,cayman
"""
import argparse
import sys
import tempfile
from array import array
from pathlib import Path

from scripts import corpus
from tests.drivers.corpus import run
from tests.drivers.programs import CRULLER

PICTURE = corpus.PROJECT / "docs/demo.png"
WIDTH, HEIGHT = 384, 256
TOLERANCE = 1e-4  # of values near 1, since the programs ask for relaxed maths
KERNELS = [
    ("basic", "exposure", "black=0.05 scale=1.7"),
    ("extended", "velvia", "strength=0.6 bias=0.3"),
    ("extended", "vibrance", "amount=0.4"),
    ("extended", "splittoning", "compress=0.1 balance=0.5 shadow_hue=0.6 shadow_saturation=0.5 "
                                "highlight_hue=0.1 highlight_saturation=0.7"),
    ("extended", "vignette", "scale=0.006,0.008 roi_center_scaled=1.1,1 expt=2,0.5 dscale=0 "
                             "fscale=2 brightness=-0.5 saturation=-0.3 dither=0.004 unbound=1"),
    ("sharpen", "sharpen_hblur", "m=0.1,0.2,0.4,0.2,0.1 rad=2 blocksize=64 buffer=68 --local 64x1"),
]


def develop(name: str, kernel: str, arguments: str, device: str) -> "array[float]":
    program, = (each for each in corpus.programs([name]) if each.name == f"darktable/{name}")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.raw")
        run(CRULLER, "run", program.source, *program.options, "-d", device, "-k", kernel,
            "--global", f"{WIDTH}x{HEIGHT}", f"in={PICTURE}", f"out=zeros:{WIDTH}x{HEIGHT}:float4",
            f"width={WIDTH}", f"height={HEIGHT}", *arguments.split(), "--out", f"out={output}")
        return array("f", output.read_bytes())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-d", "--devices", default="cypress", help="a comma list")
    devices = parser.parse_args().devices.split(",")
    failed = 0
    for row in KERNELS:
        expected = develop(*row, "cpu")
        for device in devices:
            errors = [abs(x - y) for x, y in zip(develop(*row, device), expected, strict=True)]
            agrees = all(error <= TOLERANCE for error in errors) and len(set(expected)) > 100
            print("passed" if agrees else "FAILED", f"{row[1]} [{device}]: {max(errors):.1e} off")
            failed += not agrees
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
