"""Real applications on `cpu`. Each test shows that OpenCL did the work, and did it right."""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.clients import applications
from tests.command.case import CommandCase, Word
from tests.drivers.programs import BUILD, CRULLER

VENDORS = (BUILD / "icd").resolve()
DEVICE_NAME = "Host CPU (x86-64)"


class ClientCase(CommandCase):
    SECONDS = 3000

    def client(self, *command: Word, **environment: str) -> str:
        """Cruller's is the only platform that the command sees."""
        return self.output(CRULLER, "exec", "-d", "cpu", "--", *command, **environment)


class Clinfo(ClientCase):
    def test_every_query_is_answered(self) -> None:
        for device in "cpu", "skl":
            text = self.output(CRULLER, "exec", "-d", device, "--", "clinfo", "--raw")
            self.assertRegex(text, r"CL_DEVICE_VERSION +OpenCL 3\.0 Cruller")
            self.assertRegex(text, r"CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE +\d+\n")
            self.assertNotRegex(text, r"error -?\d|size mismatch")


class Clpeak(ClientCase):
    def test_every_benchmark_gives_a_figure(self) -> None:
        text = self.client("clpeak")
        self.assertIn(DEVICE_NAME, text)
        for name in "half", "float", "double", "int":
            for width in "", "2", "4", "8", "16":
                self.assertRegex(text, rf" {name}{width} +: [\d.]*[1-9]")
        self.assertRegex(text, r"enqueueReadBuffer +: [\d.]*[1-9]")
        self.assertRegex(text, r"Kernel launch latency : \d")
        self.assertNotRegex(text, r"(?i)skipped|error")


class Clblast(ClientCase):
    WRONG_TESTS = {"iHAMAX": "it gives a 4-byte index 2 bytes of room",
                   "HAXPYBATCHED": "its reference results are NaNs",
                   "HGEMMBATCHED": "its reference results are NaNs"}
    RESULT = re.compile(r"for the '(\w+)'.*?(\d+) test\(s\) passed.*?(\d+) test\(s\) skipped"
                        r".*?(\d+) test\(s\) failed", re.DOTALL)

    def test_routines_agree_with_the_hosts_blas(self) -> None:
        programs = sorted(Path("/usr/bin").glob("clblast_test_x*"))
        self.assertTrue(programs)
        for program in programs:
            with self.subTest(program.name):
                child = subprocess.run([CRULLER, "exec", "-d", "cpu", "--", program], text=True,
                                       capture_output=True, timeout=self.SECONDS)
                text = re.sub(r"\x1b\[[\d;]*m", "", child.stdout)
                results = self.RESULT.findall(text)
                self.assertTrue(results and child.returncode in (0, 1), text + child.stderr)
                self.assertIn(DEVICE_NAME, text)
                self.assertEqual(len(results), text.count("Starting tests"), text)
                for routine, passed, skipped, failed in results:
                    reason = self.WRONG_TESTS.get(routine, "")
                    print(f"{routine}: {passed} passed, {failed} failed, {skipped} skipped", reason)
                    self.assertTrue(reason or (int(passed) and not int(failed)), text)


class Hashcat(ClientCase):
    def test_each_mode_finds_the_password(self) -> None:
        for mode, name in applications.HASH_MODES.items():
            with self.subTest(name):
                self.assertIn(DEVICE_NAME, applications.hashcat(VENDORS, self.folder, mode).output)


class Darktable(ClientCase):
    def test_edits_agree_with_its_host_code(self) -> None:
        self.assertIn(DEVICE_NAME, applications.darktable(VENDORS, self.folder).output)


class Ffmpeg(ClientCase):
    """An OpenCL filter has no host code to fall back on."""
    WIDTH, HEIGHT, FRAMES, BORDER = 320, 240, 3, 8

    def frames(self, filters: str) -> bytes:
        inside = f"crop=iw-{2 * self.BORDER}:ih-{2 * self.BORDER}"
        self.client(*"ffmpeg -y -init_hw_device opencl=d:0.0 -filter_hw_device d -f lavfi".split(),
                    "-i", f"testsrc2=s={self.WIDTH}x{self.HEIGHT}", "-frames", str(self.FRAMES),
                    "-vf", f"format=yuv444p,{filters},format=yuv444p,{inside}", "out.yuv")
        return self.read("out.yuv")

    def test_filters_agree_with_the_hosts(self) -> None:
        blur = "'1 2 1 2 4 2 1 2 1':" * 4 + "0.0625:0.0625:0.0625:0.0625"
        for name, settings, tolerance in (
                ("transpose", "dir=clock", 0), ("erosion", "coordinates=255", 0),
                ("dilation", "coordinates=255", 0), ("avgblur", "sizeX=3:sizeY=3", 2),
                ("convolution", blur, 1), ("sobel", "scale=0.5", 1)):
            with self.subTest(name):
                expected = self.frames(f"{name}={settings}")
                actual = self.frames(f"hwupload,{name}_opencl={settings},hwdownload")
                self.assertEqual(len(actual), len(expected))
                self.assertLessEqual(max(abs(a - b) for a, b in zip(actual, expected)), tolerance)


class Opencv(ClientCase):
    def test_functions_agree_with_its_host_code(self) -> None:
        results = json.loads(self.client(
            sys.executable, Path(__file__).with_name("opencv.py"), OPENCV_OPENCL_DEVICE=":CPU:0",
            OPENCV_OPENCL_CACHE_DIR=str(self.folder), OPENCV_OPENCL_RAISE_ERROR="1"))
        self.assertTrue(results)
        for name, result in results.items():
            with self.subTest(name):
                self.assertTrue(result["built_a_program"])
                self.assertLessEqual(result["error"], result["tolerance"])


class Pyopencl(ClientCase):
    def test_its_own_suite(self) -> None:
        if not (suite := os.environ.get("PYOPENCL_TESTS")):
            self.skipTest("set PYOPENCL_TESTS to the test folder of pyopencl's source")
        text = self.client(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", suite,
                           PYOPENCL_TEST="Cruller", XDG_CACHE_HOME=str(self.folder))
        print(text.splitlines()[-1])
        self.assertRegex(text, r"\b\d{3} passed")
