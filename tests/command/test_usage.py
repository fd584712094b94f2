"""Help, usage errors, colour, and the documents that describe the command."""
import json
import os
import pty
import re
import subprocess

from scripts.corpus import PROJECT
from tests.command.case import CRULLER, CommandCase


class Usage(CommandCase):
    def commands(self) -> list[str]:
        names = re.findall(r"^  ([a-z]+) ", self.cruller("--help"), re.M)
        self.assertLessEqual({"compile", "disasm", "run", "exec", "devices", "ocloc"}, set(names))
        return names

    def test_version(self) -> None:
        self.assertRegex(self.cruller("--version"), r"^cruller \d+\.\d+\.\d+\n$")

    def test_each_command_has_help(self) -> None:
        for name in self.commands():
            self.assertIn(f"Usage: cruller {name} ", self.cruller(f"{name} --help"))
            self.assertEqual(self.cruller(f"help {name}"), self.cruller(f"{name} -h"))

    def test_the_manuals_have_every_option(self) -> None:
        page = self.execute(["man", "--warnings", "-l", PROJECT / "packaging/cruller.1"])
        self.assertEqual(page.stderr, b"")
        guide = (PROJECT / "docs/command.md").read_text()
        for name in self.commands():
            for flag in re.findall(r"(?:^  |, )(--?\w+)", self.cruller(f"{name} --help"), re.M):
                self.assertIn(flag, guide)
                if name != "ocloc":
                    self.assertIn(flag, page.stdout.decode())

    def test_bad_usage(self) -> None:
        self.refuses("", 2, "Usage: cruller")
        self.refuses("comiple", 2, "did you mean 'compile'?")
        self.refuses("compile", 2, "no input file")
        self.refuses("compile fill.cl", 2, "give -d DEVICE")
        self.refuses("compile fill.cl -d", 2, "'-d' needs a value")
        self.refuses("compile fill.cl -d slk", 2, "did you mean 'skl'?")
        for wrong, meant in [("skylake", "skl"), ("sklake", "skl"), ("tigerlake", "tgllp"),
                             ("ivybridge", "ivb"), ("ponte", "pvc"), ("acm-g1O", "acm-g10")]:
            self.refuses(f"compile fill.cl -d {wrong}", 2, f"did you mean '{meant}'?")
        self.refuses("compile fill.cl -d skl --stat", 2, "did you mean '--stats'?")
        self.refuses("run fill.cl -cl-mad-enabled", 2, "did you mean '-cl-mad-enable'?")
        self.refuses("compile fill.cl -d skl -cl-std=CL9", 2, "invalid value 'CL9'")
        self.refuses("compile fill.cl -d skl -E -S", 2, "do not go together")
        self.refuses("exec -d skl", 2, "no program")
        self.refuses("devices skl", 2, "unexpected argument")
        self.assertEqual(self.files(), {"fill.cl"})

    def test_devices(self) -> None:
        names = [line.split()[0] for line in self.cruller("devices").splitlines()]
        self.assertIn("skl", names)
        described = json.loads(self.cruller("devices --json"))
        self.assertEqual([device["name"] for device in described], names)

    def on_terminal(self, no_color: str) -> bytes:
        reader, terminal = pty.openpty()
        subprocess.run([CRULLER, "nonsense"], stderr=terminal,
                       env=dict(os.environ, TERM="xterm", NO_COLOR=no_color))
        os.close(terminal)
        with open(reader, "rb", buffering=0) as screen:
            return screen.read(4096)

    def test_colour_is_for_terminals_that_want_it(self) -> None:
        self.assertIn(b"\033[", self.on_terminal(no_color=""))
        self.assertNotIn(b"\033", self.on_terminal(no_color="1"))
        self.assertNotIn(b"\033", self.execute([CRULLER, "nonsense"], 2).stderr)

    def complete(self, line: str) -> list[str]:
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
                  '_cruller "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return self.output("bash", "-c", script, "bash", PROJECT / "packaging/cruller.bash",
                           CRULLER, *line.split(" ")).split()

    def test_completion(self) -> None:
        self.assertEqual(self.complete("d"), ["disasm", "devices"])
        self.assertEqual(self.complete("compile --st"), ["--stats"])
        self.assertEqual(self.complete("run --k"), ["--kernel"])
        self.assertEqual(self.complete("compile -d kbl,sk"), ["kbl,skl"])
        self.assertEqual(self.complete("compile fi"), [])  # which leaves file names to the shell
