"""The base of the command's tests, each of which works in an empty folder."""
import os
import resource
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Optional, Union

from scripts.corpus import PROJECT
from tests.drivers.programs import CRULLER, EXEC_ENVIRONMENT, PRELOAD

EXAMPLES = PROJECT / "examples"
FILL = "kernel void fill(global int *out) { out[get_global_id(0)] = 7; }\n"
Word = Union[str, Path]
needs_little_address_space = unittest.skipIf(PRELOAD, "ASan reserves terabytes")


class CommandCase(unittest.TestCase):
    SECONDS = 300  # for one command

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="cruller test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("fill.cl", FILL)

    def write(self, name: str, contents: Union[str, bytes]) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def files(self) -> set[str]:
        return {str(path.relative_to(self.folder))
                for path in self.folder.rglob("*") if not path.is_dir()}

    def execute(self, command: Sequence[Word], status: int = 0, stdin: bytes = b"",
                environment: Optional[dict[str, str]] = None,
                file_limit: int = resource.RLIM_INFINITY) -> "subprocess.CompletedProcess[bytes]":
        preload = EXEC_ENVIRONMENT if "exec" in command else {}
        child = subprocess.run(
            command, cwd=self.folder, input=stdin, capture_output=True, timeout=self.SECONDS,
            env={**os.environ, **preload, **(environment or {})},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit)))
        self.assertEqual(child.returncode, status, child.stdout + child.stderr)
        return child

    def output(self, *command: Word, **environment: str) -> str:
        return self.execute(command, environment=environment).stdout.decode()

    def cruller(self, words: str, *more: Word) -> str:
        """Returns the output of a command that succeeds with nothing to complain of."""
        child = self.execute([CRULLER, *words.split(), *more])
        self.assertEqual(child.stderr, b"")
        return child.stdout.decode()

    def refuses(self, words: str, status: int, message: str) -> None:
        with self.subTest(words):
            self.assertIn(message, self.execute([CRULLER, *words.split()], status).stderr.decode())
