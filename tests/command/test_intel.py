"""What is particular to one Intel core: the code that it gets, and that this code is right."""
import re
from itertools import product

from tests.command.case import CRULLER, CommandCase

BRANCHES = """__attribute__((noinline)) int collatz(int x)
{
    int steps = 0;
    do { x = x & 1 ? 3 * x + 1 : x / 2; steps++; } while (x != 1);
    return steps;
}
kernel void k(global int *out, int n)
{
    int id = get_global_id(0), sum = 0;
    if (id % 5 == 4)
        return;
    for (int i = 0; i < n; i++)
        if (id & 1)
            sum += collatz(id + i + 1);
    out[id] = sum;
}
"""
PRIVATE = """kernel void k(global int *out)
{
    int id = get_global_id(0), array[WORDS];
    for (int i = 0; i < WORDS; i++)
        array[i] = i + id;
    out[id] = array[WORDS - 1 - id] + array[id * 3];
}
"""
LOCAL_IDS = """__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global int *out)
{
    size_t at = get_global_id(0) + get_global_size(0) * get_global_id(1)
              + get_global_size(0) * get_global_size(1) * get_global_id(2);
    out[at] = get_local_id(0) + 1000 * get_local_id(1) + 1000000 * get_local_id(2);
}
"""
PIPES = """kernel void k(global int *out, global float *x)
{
    int id = get_global_id(0), n = out[id] * 3 + id;
    float y = native_sqrt(x[id] + n) * 5 - id;
    out[id] = n ^ (int)y;
    x[id] = y * y;
}
"""


def collatz(x: int) -> int:
    x = 3 * x + 1 if x & 1 else x // 2
    return 1 if x == 1 else 1 + collatz(x)


class Intel(CommandCase):
    def build(self, source: str, device: str, debug: str = "") -> str:
        """Leaves k.bin, and returns its listing."""
        self.write("k.cl", source)
        self.output(CRULLER, "compile", "k.cl", "-d", device, CRULLER_DEBUG=f"verify,{debug}")
        return self.cruller("disasm k.bin")

    def results(self, words: str) -> list[int]:
        return [int(word) for word in self.cruller(f"run k.bin {words} --print out").split()]

    def test_gen7_moves_the_thread_only_by_jmpi_and_ip(self) -> None:
        expected = [sum(collatz(item + i + 1) for i in range(3)) if item & 1 and item % 5 != 4
                    else 0 for item in range(21)]
        for device, lanes in product(["ivb", "hsw"], [8, 16]):
            with self.subTest(device=device, lanes=lanes):
                listing = self.build(BRANCHES, device, f"calls,simd={lanes}")
                self.assertIn(f"(W&~f1.1.any{lanes}h) jmpi", listing)
                self.assertIn(f"(W&f1.1.any{lanes}h) jmpi", listing)
                self.assertRegex(listing, r"mov \(1\|M0\) +ip")
                self.assertNotRegex(listing, r"\b(cont|break|halt|while|else|call|ret) ")
                self.assertRegex(" ".join(re.findall(r"\b(if|endif) \(", listing)),
                                 r"^(if endif ?)+$")
                self.assertEqual(self.results("--global 21 --local 21 n=3"), expected)

    def test_ivy_bridge_jumps_over_more_than_jmpi_reaches(self) -> None:
        steps = 12000
        body = "x = x * 5 ^ id;\n" * steps
        listing = self.build("kernel void k(global uint *out, int n) {\n"
                             "uint id = get_global_id(0), x = 1;\n"
                             f"if (id & 1) for (int i = 0; i < n; i++) {{ {body} }}\n"
                             "out[id] = x & 0xffff; }", "ivb")
        self.assertRegex(listing, r"add \(1\|M0\) +ip.* -\d+:d")
        self.assertRegex(listing, r"add \(1\|M0\) +ip.* \d+:d")
        x = 1
        for _ in range(2 * steps):
            x = (x * 5 ^ 1) & 0xffff
        self.assertEqual(self.results("--global 2 n=2"), [1, x])
        self.assertEqual(self.results("--global 1 n=2"), [1])

    def test_ivy_bridge_has_12_kib_of_scratch_and_a_buffer_beyond(self) -> None:
        for (words, memory), debug in product([(150, "scratch"), (200, "global"), (9000, "global")],
                                              ["", "spill"]):
            with self.subTest(words=words, debug=debug):
                listing = self.build(PRIVATE.replace("WORDS", str(words)), "ivb", debug)
                buffers = re.findall(r"\{type: (\w+), usage: \w+, size: (\d+)", listing)
                self.assertEqual([kind for kind, _ in buffers], [memory])
                self.assertEqual(int(buffers[0][1]) <= 12 * 1024, memory == "scratch")
                self.assertEqual(self.results("--global 40"),
                                 [words - 1 + 4 * item for item in range(40)])

    def test_upsample_is_two_strided_moves(self) -> None:
        for device, (half, whole, bits, region) in product(
                ["ivb", "hsw", "skl", "tgllp", "bmg"],
                [("short", "int", 16, "<2>:uw"), ("char", "short", 8, "<4>:ub")]):
            with self.subTest(device=device, half=half):
                listing = self.build(
                    f"kernel void k(global {whole} *out, global {half} *h, global u{half} *l) {{\n"
                    "int i = get_global_id(0); out[i] = upsample(h[i], l[i]); }", device, "simd=16")
                self.assertEqual(re.findall(rf"mov \(16\|M0\) +r\d+\.(\d){region}", listing),
                                 ["0", "1"])
                self.assertNotIn(" or ", listing)
                self.assertEqual(self.results("--global 2 h=-2,3 l=200,1"),
                                 [-2 << bits | 200, 3 << bits | 1])

    def test_sixteen_lanes_in_wide_registers_derive_their_local_ids(self) -> None:
        self.build(LOCAL_IDS, "pvc")
        self.assertIn("Binary is VALID", self.output("ocloc", "validate", "-file", "k.bin"))
        for x, y, z in [(7, 3, 5), (1, 1, 64), (3, 85, 1), (41, 1, 6), (255, 1, 1), (1, 256, 1)]:
            with self.subTest(x=x, y=y, z=z):
                self.assertEqual(
                    self.results(f"--global {2 * x},{y},{z} --local {x},{y},{z}"),
                    [i % x + 1000 * j + 1000000 * k
                     for k in range(z) for j in range(y) for i in range(2 * x)])

    def test_compiled_code_stops_without_any_one_of_its_waits(self) -> None:
        for device in ["tgllp", "dg2", "pvc", "bmg"]:
            listing = self.build(PIPES, device, "simd=16")
            for wait in re.finditer(r"[AFILM]?@\d|\$\d+\.(dst|src)", listing):
                start = listing.rindex("\n", 0, wait.start())
                with self.subTest(device=device, line=listing[start + 1:wait.end()]):
                    edited = listing[:wait.start()] + listing[wait.end():]
                    self.write("k.s", re.sub(r"(?<=[{,]),|,(?=\})", "", edited))
                    self.cruller("asm k.s")
                    self.refuses("run k.bin --global 14 out=iota x=iota", 1, "no SWSB wait")

    def test_256_registers_are_taken_only_to_avoid_spills(self) -> None:
        for device, (count, registers) in product(["dg2", "pvc", "bmg"], [(20, 128), (90, 256)]):
            with self.subTest(device=device, count=count):
                loads = "".join(f"int x{i} = p[{i}];" for i in range(count))
                stores = "".join(f"p[{i}] = x{count - 1 - i};" for i in range(count))
                listing = self.build(
                    "kernel void k(global int *out) {\n"
                    f"volatile global int *p = out + get_global_id(0) * {count};\n"
                    f"{loads} {stores} }}",
                    device)
                self.assertIn(f"grf_count: {registers}", listing)
                self.assertNotIn("scratch", listing)
                self.assertEqual(self.results(f"--global 1 out=iota:{count}"),
                                 list(reversed(range(count))))
