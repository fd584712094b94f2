"""The data in cruller report's page, profiles, and the progress of a long launch."""
import json
import os
import pty
import re
import subprocess
from typing import Any

from tests.command.case import CRULLER, CommandCase

# Of 64 work-items, 16 run the loop on line 6, ten times each.
BRANCHY = """kernel void branchy(global int *out, global volatile int *in, int n)
{
    int id = get_global_id(0), sum = 0;
    if (id % 4 == 0)
        for (int i = 0; i < n; i++)
            sum += in[id];
    out[id] = sum;
}
"""
RUN_BRANCHY = "run branchy.cl --global 64 out=zeros in=iota n=10 --profile counts.jsonl -d"
TEXT, OFFSET, PLACE, PRESSURE, PURPOSE, EXECUTIONS, LANES, BYTES = range(8)


def crowded(values: int) -> str:
    """A kernel that keeps so many values live at once."""
    loads = "".join(f"    float v{i} = p[{i}];\n" for i in range(values))
    stores = "".join(f"    p[{i}] = v{values - 1 - i};\n" for i in range(values))
    return ("kernel void crowded(global volatile float *p)\n{\n"
            f"    p += get_global_id(0) * {values};\n{loads}{stores}}}\n")


def instructions(kernel: dict[str, Any]) -> list[list[Any]]:
    return [row for row in kernel["rows"] if isinstance(row, list)]


class Report(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("branchy.cl", BRANCHY)

    def report(self, words: str) -> Any:
        page = self.cruller(f"report {words} -o -")
        return json.loads(re.findall(r'type="application/json">(.*?)</script>', page)[0])

    def test_the_code_is_that_of_a_plain_compile(self) -> None:
        self.cruller("compile branchy.cl -d skl")
        noted, plain = map(instructions, self.report("branchy.cl branchy.bin")["kernels"])
        self.assertEqual([row[:PLACE] for row in noted], [row[:PLACE] for row in plain])
        self.assertLessEqual({4, 5, 6, 7}, {row[PLACE] for row in noted})
        self.assertEqual({row[PLACE] for row in plain}, {0})

    def test_counts_by_line(self) -> None:
        for device in "skl", "dg2", "cypress":
            with self.subTest(device):
                self.cruller(RUN_BRANCHY, device)
                self.cruller(RUN_BRANCHY, device)
                kernel, = self.report(f"branchy.cl -d {device} --profile counts.jsonl")["kernels"]
                rows = instructions(kernel)
                self.assertEqual(kernel["profile"]["launches"], 2)
                if device != "cypress":  # which counts bundles
                    self.assertEqual(sum(row[EXECUTIONS] for row in rows),
                                     kernel["profile"]["instructions"])
                loads = [row for row in rows if row[PLACE] == 6 and row[BYTES]]
                self.assertEqual(sum(row[BYTES] for row in loads), 2 * 16 * 10 * 4)
                self.assertEqual(sum(row[BYTES] for row in rows if row[PLACE] == 7), 2 * 64 * 4)
                for row in loads:
                    self.assertEqual(4 * row[LANES], row[EXECUTIONS] * kernel["lanes"])

    def test_a_profile_of_other_code_is_not_used(self) -> None:
        self.cruller(RUN_BRANCHY, "skl")
        self.write("branchy.cl", BRANCHY.replace("% 4", "% 8"))
        self.refuses("report branchy.cl -d skl --profile counts.jsonl", 0, "with other code")
        self.assertNotIn(b'"profile":{', self.read("branchy.html"))

    def test_pressure_spills_and_the_reason_for_the_width(self) -> None:
        self.write("tight.cl", crowded(22))
        self.write("over.cl", crowded(200))
        self.write("fixed.cl", "__attribute__((intel_reqd_sub_group_size(8))) " + BRANCHY)
        kernels = self.report("fill.cl tight.cl over.cl fixed.cl -d skl")["kernels"]
        roomy, tight, over, fixed = kernels
        self.assertEqual([kernel["lanes"] for kernel in kernels], [32, 16, 8, 8])
        self.assertIn("widest", roomy["notes"]["reason"])
        self.assertIn("SIMD32", tight["notes"]["reason"])
        self.assertIn("requires", fixed["notes"]["reason"])
        self.assertIn(max(row[PRESSURE] for row in instructions(tight)), range(44, 128))
        self.assertGreaterEqual(max(row[PRESSURE] for row in instructions(over)), 200)
        self.assertEqual({row[PURPOSE] for row in instructions(tight)}, {0})
        self.assertEqual({row[PURPOSE] for row in instructions(over)}, {0, 1, 2})

    def test_every_device_has_lines_in_included_files(self) -> None:
        self.write("a header.h", b"\xef\xbb\xbfint twice(int x)\r\n{ return x * x; } // \xff\r\n")
        self.write("main.cl", '#include "a header.h"\n'
                   "kernel void k(global int *p) { p += get_global_id(0); *p = twice(*p); }")
        devices = [device["name"] for device in json.loads(self.cruller("devices --json"))]
        data = self.report("main.cl -d " + ",".join(devices))
        self.assertEqual([build["device"] for build in data["builds"]], devices)
        for kernel in data["kernels"]:
            places = {divmod(row[PLACE], 1 << data["line_bits"]) for row in instructions(kernel)}
            lines = {data["files"][file]["lines"][line - 1] for file, line in places if line}
            self.assertIn("{ return x * x; } // ?\r", lines, devices[kernel["build"]])

    def test_bad_input(self) -> None:
        self.write("empty.cl", "")
        self.refuses("report", 2, "no input file")
        self.refuses("report fill.cl", 2, "give -d DEVICE")
        self.refuses("report fill.cl -d skl -o fill.cl", 2, "would replace an input")
        self.refuses("report fill.cl -d skl -k fil", 1, "did you mean 'fill'?")
        self.refuses("report empty.cl -d skl", 1, "has no kernel")
        self.refuses("report fill.cl -d skl --profile fill.cl", 1, "line 1 of 'fill.cl'")
        self.refuses("run fill.cl -d cpu --profile counts.jsonl", 2, "simulated device")
        self.refuses("exec --profile absent/counts.jsonl -- true", 1, "cannot write")
        self.assertEqual(self.files(), {"fill.cl", "branchy.cl", "empty.cl"})

    def test_a_long_launch_shows_progress_on_a_terminal(self) -> None:
        reader, terminal = pty.openpty()
        words = "run branchy.cl -d skl --global 65536 out=zeros in=iota n=100000000".split()
        with subprocess.Popen([CRULLER, *words], cwd=self.folder, stderr=terminal,
                              env=dict(os.environ, TERM="xterm")) as child:
            os.close(terminal)
            try:
                shown = os.read(reader, 4096)
            finally:
                child.kill()
                os.close(reader)
        self.assertRegex(shown, rb"simulating branchy \[.*\] +\d+%")
