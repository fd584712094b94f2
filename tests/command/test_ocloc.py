"""cruller ocloc, beside Intel's ocloc."""
import sys

from scripts.corpus import PROJECT
from tests.command.case import CRULLER, CommandCase


class Ocloc(CommandCase):
    def outputs(self, command: list[str], words: list[str]) -> tuple[str, dict[str, list[str]]]:
        """What it prints, and each file that it writes, with the members if it is an archive."""
        printed = self.output(*command, "-file", "fill.cl", *words)
        written = {}
        for name in self.files() - {"fill.cl", "bin/ocloc"}:
            if ".spv" not in name:
                is_archive = self.read(name).startswith(b"!<arch>")
                members = self.output("ar", "t", name).split() if is_archive else []
                written[name] = [member for member in members if not member.startswith("pad_")]
            (self.folder / name).unlink()
        return printed, written

    def test_names_match(self) -> None:
        (self.folder / "bin").mkdir()
        (self.folder / "bin/ocloc").symlink_to(CRULLER)
        for words in ["-device skl", "-device KBL -q -output a.b -out_dir c/d", "-device 0x1912 -q",
                      "-device 9.2.9 -output_no_suffix", "-device skl -options_name -options -w",
                      "-device skl,kbl", "-device skl:cfl -output fat", "-device whl:cml -q",
                      "-device gen9 -q", "-device bxt", "-device gen12lp -q"]:
            with self.subTest(words):
                self.assertEqual(self.outputs(["bin/ocloc", "compile"], words.split()),
                                 self.outputs(["ocloc", "compile"], words.split()))

    def test_members_are_each_devices_binary(self) -> None:
        self.cruller("ocloc -q -file fill.cl -device gen9")
        self.output("ar", "x", "fill.ar")
        for member, device in ("64.9.0.9", "skl"), ("64.9.3.0", "apl"), ("64.9.4.0", "glk"):
            self.cruller(f"compile fill.cl -d {device}")
            self.assertEqual(self.read(member), self.read("fill.bin"))
            self.assertEqual(self.read("fill.ar").index(self.read(member)) % 8, 0)
            self.output(sys.executable, "-m", "tests.drivers.intel_driver", device, member,
                        "fill.ar", PYTHONPATH=str(PROJECT))

    def test_archives_are_inputs(self) -> None:
        self.output("ocloc", "-q", "-file", "fill.cl", "-device", "skl,tgllp", "--format", "zebin",
                    "-output", "intel.ar")
        self.cruller("ocloc -q -file fill.cl -device skl,tgllp")
        for name in "intel.ar", "fill.ar":
            self.assertEqual(self.cruller(f"run {name} -d tgllp --global 2 -p out"), "7 7\n")
        self.refuses("compile fill.ar -d kbl -S", 1, "no binary for kbl")
        self.refuses("disasm fill.ar", 1, "is an archive")
        self.write("cut.ar", self.read("fill.ar")[:300])
        self.refuses("compile cut.ar -d skl -S", 1, "cut short")

    def test_atoms_get_no_operand_that_they_restrict(self) -> None:
        self.write("wide.cl", "kernel void k(global long *l, global double *d, global int *n) {"
                              "size_t i = get_global_id(0); l[i] *= d[i] * d[i]; n[i] *= n[i]; }")
        restricted = r":u?q\b|:df\b|\bmul .*:u?d\s*(\{.*)?\n"
        self.assertRegex(self.cruller("compile wide.cl -d skl -S"), restricted)
        self.assertNotRegex(self.cruller("compile wide.cl -d apl,glk -S"), restricted)

    def test_what_cannot_be_honoured_is_an_error(self) -> None:
        start = "ocloc -file fill.cl -device skl "
        for words in "-32", "-spv_only", "-llvm_text", "--format patchtokens", "disasm":
            self.refuses(start + words, 2, words)
        self.refuses(start + "-internal_options -x", 2, "cannot honour")
        self.refuses(start + "-options -nonsense", 1, "unknown build option")
        self.refuses("ocloc -file fill.cl -device kbl:skl", 2, "not a device or a range")
        self.assertEqual(self.files(), {"fill.cl"})
