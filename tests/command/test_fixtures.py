"""Applications store program binaries, so those that were once written must keep working."""
from scripts.corpus import PROJECT
from tests.command.case import CommandCase

FIXTURES = PROJECT / "tests/fixtures"
LAUNCH = "--global 8 --local 8 in=iota bias=1 -p out".split()
EXPECTED = ["8", "70", "600", "5000", "4", "30", "200", "1000"]


class Fixtures(CommandCase):
    def test_executables(self) -> None:
        binaries = sorted(FIXTURES.glob("*.bin"))
        self.assertGreater(len(binaries), 1)
        for binary in binaries:
            with self.subTest(binary.name):
                self.assertEqual(self.cruller("run", binary, *LAUNCH).split(), EXPECTED)

    def test_objects_and_libraries(self) -> None:
        for name in "reverse.o", "reverse.a":
            with self.subTest(name):
                self.cruller("compile --link -d skl -o linked.bin", FIXTURES / name)
                self.assertEqual(self.cruller("run linked.bin", *LAUNCH).split(), EXPECTED)
