"""Follows docs/tutorial.md: makes its edits, runs its commands and expects the output it shows."""
import os
import re

from scripts.corpus import PROJECT
from tests.command.case import EXAMPLES, CommandCase
from tests.drivers.programs import CRULLER


class Tutorial(CommandCase):
    def edit(self, diff: str) -> None:
        before, after = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != other)
                         for other in "+-")
        source = self.read("rows.cl").decode()
        self.assertIn(before, source)
        self.write("rows.cl", source.replace(before, after))

    def test_each_step(self) -> None:
        text = (PROJECT / "docs/tutorial.md").read_text()
        self.write("rows.cl", (EXAMPLES / "rows.cl").read_text())
        environment = {"PATH": f"{CRULLER.resolve().parent}:{os.environ['PATH']}"}
        settings, outputs = "", []
        for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            if kind == "c":
                self.assertEqual(block, self.read("rows.cl").decode())
            if kind == "diff":
                self.edit(block)
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
                if re.match(r"\w+=", command):
                    settings += command + "\n"
                    continue
                outputs.append(self.execute(["sh", "-c", f"{settings}{command} 2>&1"],
                                            int("error:" in shown), b"", environment).stdout)
                if shown:
                    self.assertEqual(outputs[-1].decode(), shown)
        self.assertNotEqual(outputs[0], b"1024 1024 1024 1024\n")
        self.assertIn("rows.html", self.files())
        slow, quick = map(int, re.findall(rb"\d+", outputs[-1]))
        self.assertLess(10 * quick, slow)
