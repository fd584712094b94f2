"""cruller asm."""
import re

from tests.command.case import CRULLER, CommandCase
from tests.drivers.listing import reassembly_fault

INTEL = "ivb hsw bdw skl icllp tgllp dg2 pvc bmg".split()
TERASCALE = "r600 rv770 cedar cypress cayman".split()
# A loop, a table behind a relocation, and a number to edit.
STEPS = """constant int table[] = {1000, 2000, 3000, 4000};
kernel void steps(global int *out, int n)
{
    int id = get_global_id(0), x = table[id];
    for (int i = 0; i < n + id; i++)
        x = (x ^ i) + 12345;
    out[id] = x;
}
"""


def steps(step: int, first: int = 1000) -> list[int]:
    results = [first, 2000, 3000, 4000]
    for item in range(4):
        for i in range(2 + item):
            results[item] = (results[item] ^ i) + step
    return results


class Assembler(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("steps.cl", STEPS)

    def run_listing(self, listing: str) -> list[int]:
        self.write("edited.s", listing)
        self.cruller("asm edited.s")
        printed = self.cruller("run edited.bin --global 4 n=2 --print out")
        return [int(word) for word in printed.split()]

    def edit(self, listing: str, pattern: str, replacement: str) -> str:
        edited, count = re.subn(pattern, replacement, listing, flags=re.M)
        self.assertGreater(count, 0, pattern)
        return edited

    def test_an_edit_changes_the_result(self) -> None:
        for device in INTEL + TERASCALE:
            with self.subTest(device):
                self.cruller(f"compile steps.cl -d {device}")
                self.assertEqual(reassembly_fault(self.folder / "steps.bin"), "")
                listing = self.cruller("disasm steps.bin")
                self.assertEqual(self.run_listing(listing), steps(12345))
                self.assertEqual(self.run_listing(self.edit(listing, r"12345|0x3039", "7")),
                                 steps(7))

    def test_labels_and_relocations_follow_the_code(self) -> None:
        for device in INTEL:
            with self.subTest(device):
                listing = self.cruller(f"compile steps.cl -d {device} -S")
                padded = self.edit(listing, r"^.*(//\.relocate|12345|0x3039)", r"nop\n\g<0>")
                renamed = self.edit(padded, r"\bL(\d+)", r"place_\1")
                table = self.edit(renamed, "0x000003e8", "-5")
                self.assertEqual(self.run_listing(table), steps(12345, first=-5))

    def test_terascale_clauses_and_jumps_follow_the_code(self) -> None:
        for device in TERASCALE:
            with self.subTest(device):
                listing = self.cruller(f"compile steps.cl -d {device} -S")
                padded = self.edit(listing, r"^(steps:|\tALU clause).*", r"\g<0>\nNOP")
                table = self.edit(padded, "0x000003e8", "-5")
                self.assertEqual(self.run_listing(table), steps(12345, first=-5))

    def test_terascale_errors_have_places(self) -> None:
        head = ("//.device rv770\nk: ; rv770, 2 GPRs, stack size 0\n"
                "ALU 0, @a\nCF_END\nALU clause starting at a:\n")
        self.write("good.s", head + "MOV * T0.X, literal.x\n1.5")
        self.cruller("asm good.s")
        self.assertIn("1069547520(1.5", self.cruller("disasm good.bin"))
        for text, message in [
            ("MVO * T0.X, T1.X", "6:1: error: 'MVO' is not an ALU operation"),
            ("MOV * T0.Q, T1.X", "6:10: error: expected X, Y, Z or W"),
            ("BFREV_INT * T0.X, T1.X", "6:1: error: rv770 has no such instruction"),
            ("MULADD * T0.X, |T1.X|, 1.0, 0.5", "6:1: error: on rv770, this instruction's src[0]"),
            ("MOV * T0.X, T1.X //.set colour=1", "6:25: error: the instruction has no such field"),
            ("MOV T0.Y, 0.0\nMOV * T0.X, 0.0", "7:1: error: the operation's slot is taken"),
            ("MOV * T0.X, literal.x\nNOP", "7:1: error: the bundle before this lacks its literals"),
            ("MOV * T9.X, 0.0", "2:1: error: this kernel breaks a rule of the hardware"),
            ("", "3:9: error: this clause must have from 1 to 128 slots"),
        ]:
            self.write("bad.s", head + text)
            self.refuses("asm bad.s", 1, f"bad.s:{message}")

    def test_an_edit_that_has_no_compact_form(self) -> None:
        self.write("steps.cl", STEPS.replace("12345", "77"))
        listing = self.cruller("compile steps.cl -d skl -S")
        edited = self.edit(listing, r"77:\w+ +\{Compacted", "1234567:d {Compacted")
        self.assertEqual(self.run_listing(edited), steps(1234567))

    def test_igc_code(self) -> None:
        self.execute("ocloc compile -q -file steps.cl -device skl --format zebin -output igc.bin "
                     "-output_no_suffix".split())
        self.assertEqual(reassembly_fault(self.folder / "igc.bin"), "")
        edited = self.edit(self.cruller("disasm igc.bin"), "12345", "7")
        self.assertEqual(self.run_listing(edited), steps(7))

    def test_one_kernel_as_an_editor_saves_it(self) -> None:
        self.write("two.cl", "kernel void other(global int *p) { *p = 1; }\n" + STEPS)
        self.cruller("compile two.cl -d skl")
        listing = self.cruller("disasm two.bin -k steps").replace("L0:", "L0: /* é */ // x")
        self.assertEqual(self.run_listing("\ufeff" + listing.replace("\n", "\r\n")), steps(12345))

    def test_iga64_takes_a_listing(self) -> None:
        self.cruller("compile steps.cl -d skl -S -o steps.s")
        self.execute("iga64 -a -p=9 steps.s -o steps.krn".split())

    def test_errors_have_places(self) -> None:
        head = "//.device skl\n//.kernel fill\n"
        info = "".join(re.findall(r"//\.info.*\n", self.cruller("compile fill.cl -d skl -S")))
        for text, message in [
            ("  mvo (8|M0) r1:d 0:d", "3:3: error: 'mvo' is not an instruction"),
            ("mov (8|M0) r128:d 0:d", "3:13: error: this number can be at most 127"),
            ("mov (8|M0) r1:d 70000:w", "3:17: error: this number can be at most 65535"),
            ("mov (8|M0) r1:d r2<8;8,1>", "3:26: error: expected ':'"),
            ("mov (8|M0) r1:d 0:d 1:d", "3:21: error: expected the end of the line"),
            ("rol (8|M0) r1:d r2<8;8,1>:d 1:d", "3:1: error: this breaks a rule of the hardware"),
            ("mov (8|M0) r1:d 0:d {Serialize}", "3:1: error: this instruction has no encoding"),
            ("(W) jmpi away", "3:10: error: there is no label 'away'"),
            ("a: nop\na: nop", "4:1: error: 'a' is already defined on line 3"),
            ("nop //.relocate low x 0 at 12", "3:21: error: there is no symbol 'x'"),
            ("//.dwords 1", "3:1: error: this belongs in a .data section"),
            ("//.wrong", "3:1: error: no such directive"),
            ("nop\n//.entry", "4:1: error: an entry must be at a multiple of 64"),
            ("nop\n//.kernel new\nnop", "4:11: error: there is no //.info for 'new'"),
            ("", "2:11: error: this kernel has no instructions"),
        ]:
            self.write("bad.s", f"{head}{text}\n{info}")
            self.refuses("asm bad.s", 1, f"bad.s:{message}")
        self.write("bad.s", head + "nop\n" + info.replace("grf_count: 128", "grf_count: many"))
        self.refuses("asm bad.s", 1, "bad.s:7:38: error:")
        self.write("bad.s", head + "nop\n")
        self.refuses("asm bad.s", 1, "//.info lines")
        self.refuses("asm fill.cl", 1, "fill.cl:1:1: error: expected '//.device")
        self.refuses("asm", 2, "no input file")
        self.assertNotIn("bad.bin", self.files())

    def test_a_pipe(self) -> None:
        self.cruller("compile fill.cl -d skl")
        made = self.execute([CRULLER, "asm", "-"], stdin=self.cruller("disasm fill.bin").encode())
        self.assertEqual(made.stdout, self.read("fill.bin"))
