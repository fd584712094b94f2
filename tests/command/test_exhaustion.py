"""The command when memory or the disk runs out, or a kernel never ends."""
import signal
import subprocess

from tests.command.case import CRULLER, EXAMPLES, CommandCase, needs_little_address_space

ENDLESS = "kernel void k(volatile global int *p) { while (!*p); }"


class Exhaustion(CommandCase):
    def test_a_full_disk(self) -> None:
        self.cruller("compile fill.cl -d skl")
        self.cruller("disasm fill.bin -o fill.s")
        for start in ("compile fill.cl -d skl -o ", "disasm fill.bin -o ", "asm fill.s -o ",
                      "report fill.bin -o ", "run fill.bin --global 4 -o out="):
            self.refuses(start + "/dev/full", 1, "No space left")
            with self.subTest(start), open("/dev/full", "wb") as full:
                child = subprocess.run([CRULLER, *f"{start}-".split()], cwd=self.folder,
                                       stdout=full, stderr=subprocess.PIPE)
                self.assertEqual(child.returncode, 1)
                self.assertIn(b"cannot write to standard output", child.stderr)
        for device in "skl", "cypress":
            self.refuses(f"run fill.cl -d {device} --global 4 -p out --profile /dev/full", 1,
                         "No space left")

    @needs_little_address_space
    def test_little_memory_gives_the_answer_or_an_error(self) -> None:
        launch = "--global 1024 --local 64 x=iota partial=64 total=0:1 -p total".split()
        for device in "-dcpu", "-dskl", "-dcypress", "--check":
            outcomes = set()
            for kib in [*range(5000, 9000, 150), *range(9000, 160000, 3000)]:
                child = subprocess.run(["prlimit", f"--as={kib << 10}", CRULLER, "run",
                                        EXAMPLES / "sum.cl", device, *launch], capture_output=True)
                outcomes.add((child.returncode, child.stdout, child.stderr))
            self.assertEqual(outcomes, {(0, b"523776\n", b""),
                                        (1, b"", b"cruller: error: out of memory\n")}, device)

    def test_the_step_limit(self) -> None:
        self.write("k.cl", ENDLESS)
        for device in "hsw", "skl", "dg2", "cypress":
            child = self.execute([CRULLER, "run", "k.cl", "-d", device, "--global=64", "p=0"], 1,
                                 environment={"CRULLER_STEP_LIMIT": "10000"})
            self.assertIn(b"CRULLER_STEP_LIMIT", child.stderr)

    def test_an_interrupt(self) -> None:
        self.write("k.cl", ENDLESS)
        self.write("out.raw", "old")
        for device in "-dcpu", "-dskl", "-dcypress", "--check":
            command = [str(CRULLER), *f"run k.cl {device} --global 4096 -o p=out.raw".split()]
            with subprocess.Popen(command, cwd=self.folder, preexec_fn=lambda: signal.signal(
                    signal.SIGINT, signal.SIG_DFL)) as child:
                self.addCleanup(child.kill)
                self.assertRaises(subprocess.TimeoutExpired, child.wait, 0.2)
                child.send_signal(signal.SIGINT)
                self.assertEqual(child.wait(30), -signal.SIGINT)
        self.assertEqual(self.read("out.raw"), b"old")
        self.assertEqual(self.files(), {"fill.cl", "k.cl", "out.raw"})
