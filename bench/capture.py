"""Keeps real programs that are outside the corpus, for `bench.compile --captured FOLDER`.

    python3 -m bench.capture FOLDER

It runs ffmpeg, OpenCV and CLBlast on a simulated device, and keeps the sources and options that
they build. They come from Debian's ffmpeg, python3-opencv and libclblast1; one that is missing is
left out.
"""
import argparse
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts import corpus, intel
from tests.drivers.programs import outside_environment

FILTERS = ["avgblur", "sobel", "unsharp", "nlmeans=r=3:p=3", "transpose", "convolution"]
FFMPEG = ["ffmpeg", "-v", "error", "-init_hw_device", "opencl=gpu", "-filter_hw_device", "gpu",
          "-f", "lavfi", "-i", "testsrc=64x64", "-frames:v", "1", "-vf",
          ",".join(["format=yuv420p,hwupload",
                    *(re.sub(r"^\w+", r"\g<0>_opencl", each) for each in FILTERS),
                    "hwdownload,format=yuv420p"]), "-f", "null", "-"]
OPENCV = """
import cv2, numpy
colour = cv2.UMat(numpy.random.default_rng(1).integers(0, 256, (128, 128, 3), numpy.uint8))
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
cv2.GaussianBlur(grey, (7, 7), 2), cv2.medianBlur(grey, 5), cv2.bilateralFilter(grey, 5, 20, 20)
cv2.Canny(grey, 50, 150), cv2.equalizeHist(grey), cv2.integral(grey), cv2.pyrDown(colour)
cv2.resize(colour, (90, 70)), cv2.warpAffine(colour, numpy.eye(2, 3) * 1.1, (128, 128))
cv2.cornerHarris(grey, 3, 3, 0.04), cv2.minMaxLoc(grey), cv2.erode(grey, numpy.ones((3, 3)))
cv2.ocl.finish()
"""
CLBLAST = """
from ctypes import CDLL, byref, c_float, c_size_t as size, c_uint64
from tests.drivers.intel_driver import Driver
driver, blas, n, zero, one = Driver(), CDLL("libclblast.so.1"), size(16), size(0), size(1)
a, b, c = (driver.create("clCreateBuffer", driver.context, c_uint64(1), size(4096), None)
           for _ in range(3))
rows, plain, half, end = 101, 111, c_float(0.5), (byref(driver.queue), None)
blas.CLBlastSaxpy(n, half, a, zero, one, b, zero, one, *end)
blas.CLBlastSdot(n, c, zero, a, zero, one, b, zero, one, *end)
blas.CLBlastSgemv(rows, plain, n, n, half, a, zero, n, b, zero, one, half, c, zero, one, *end)
blas.CLBlastSgemm(rows, plain, plain, n, n, n, half, a, zero, n, b, zero, n, half, c, zero, n, *end)
driver.call("clFinish", driver.queue)
"""
APPLICATIONS = {"ffmpeg": FFMPEG, "opencv": ["/usr/bin/python3", "-c", OPENCV],
                "clblast": ["/usr/bin/python3", "-c", CLBLAST]}
# Each is built with the options of a program of the corpus that has the same attack and digest.
HASHCAT = {"m00900_a3-optimized": "m00000_a3-optimized", "m03000_a1-pure": "m14000_a1-pure",
           "m01300_a3-pure": "m01400_a3-pure", "m00400-pure": "m00500-pure",
           "m05500_a3-optimized": "m00000_a3-optimized", "m12000-pure": "m10900-pure"}


def keep(folder: Path, name: str, source: Path, options: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, folder / f"{name}.cl")
    # ocloc 22.43 cannot compile its own header as OpenCL C 1.1.
    (folder / f"{name}.options").write_text(options.replace("-cl-std=CL1.1", "-cl-std=CL1.2"))


def capture(application: str, args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as store:
        environment = os.environ | outside_environment(args.build, "own", "skl", Path(store)) | {
            "PATH": f"{args.build.resolve() / 'bin'}:{os.environ['PATH']}",
            "OPENCV_OPENCL_CACHE_ENABLE": "0"}
        # OpenCV opens its OpenCL library by name, so preloading alone would pass it by.
        environment["OPENCV_OPENCL_RUNTIME"] = environment["LD_PRELOAD"]
        child = subprocess.run(["cruller", "exec", "-d", "skl", "--", *APPLICATIONS[application]],
                               env=environment, capture_output=True, text=True)
        binaries = sorted(Path(store).glob("*/*.bin"))
        for binary in binaries:
            kernels = intel.read_kernels(binary)
            keep(args.folder / application, f"{kernels[0].name}-{binary.stem[:4]}",
                 binary.with_suffix(".cl"), binary.with_suffix(".options").read_text())
    complaints = [line for line in child.stderr.splitlines() if " built /" not in line]
    print(f"{application}: {len(binaries)} programs", *complaints[-3:], sep="\n    ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()
    for application in APPLICATIONS:
        capture(application, args)
    for mode, like in HASHCAT.items():
        [model] = corpus.programs([like])
        options = re.sub(r"KERN_TYPE=\d+", f"KERN_TYPE={int(mode[1:6])}", shlex.join(model.options))
        keep(args.folder / "hashcat", mode, model.source.with_stem(mode), options)
    print(f"hashcat: {len(HASHCAT)} programs")


if __name__ == "__main__":
    main()
