"""Calls OpenCV's functions on a device and on the host, and prints how they compare, as JSON.

OpenCV falls back to the host in silence. A function that used OpenCL has added its program to the
cache of binaries, which must start empty.
"""
import json
import os
from pathlib import Path
from typing import Any

import cv2
import numpy

noise = numpy.random.default_rng(1).integers(0, 255, (480, 640, 3), dtype=numpy.uint8)
colour = cv2.GaussianBlur(noise, (7, 7), 2)
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
real = grey.astype(numpy.float32)

# A function, its picture, its other arguments, and the tolerance.
CALLS: list[tuple[str, Any, tuple[Any, ...], float]] = [
    ("GaussianBlur", colour, ((5, 5), 1), 1),
    ("blur", colour, ((5, 5),), 1),
    ("medianBlur", colour, (5,), 0),
    ("bilateralFilter", grey, (5, 30, 30), 1),
    ("erode", colour, (numpy.ones((5, 5), numpy.uint8),), 0),
    ("resize", colour, ((333, 222),), 1),
    ("pyrDown", colour, (), 1),
    ("transpose", colour, (), 0),
    ("cvtColor", colour, (cv2.COLOR_BGR2HSV,), 0),
    ("equalizeHist", grey, (), 0),
    ("integral", grey, (), 0),
    ("Sobel", grey, (cv2.CV_32F, 1, 0), 0),
    ("dft", real, (None, cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE), 1e-4),
]


def cached_bytes() -> int:
    cache = Path(os.environ["OPENCV_OPENCL_CACHE_DIR"])
    return sum(path.stat().st_size for path in cache.rglob("*.bin"))


def compare(name: str, picture: Any, arguments: tuple[Any, ...], tolerance: float) -> object:
    function, before = getattr(cv2, name), cached_bytes()
    actual = function(cv2.UMat(picture), *arguments).get().astype(float)
    return {"built_a_program": cached_bytes() > before, "tolerance": tolerance,
            "error": abs(actual - function(picture, *arguments)).max()}


if __name__ == "__main__":
    print(json.dumps({call[0]: compare(*call) for call in CALLS}))
