"""A program past a limit of docs/limits.md is refused by name, quickly, and in modest memory."""
import struct

from tests.command.case import CRULLER, CommandCase, needs_little_address_space


def kernel(body: str, before: str = "") -> str:
    return f"{before}\nkernel void k(global int *p) {{ int x = p[get_global_id(0)]; {body} }}"


def chain(first: str, link: str, count: int) -> str:
    return "\n".join([first, *(link.format(this=i + 1, last=i) for i in range(count))])


def names(stem: str, count: int) -> str:
    return ", ".join(f"{stem}{i}" for i in range(count))


PROGRAMS: dict[str, tuple[str | bytes, str]] = {
    "include": ('#include "include.cl"', "200"),
    "macros": (kernel("A40;", chain("#define A0 x++;", "#define A{this} A{last} A{last}", 40)),
               "16777216"),
    "brackets": (kernel("*p = " + "(" * 100000 + "x" + ")" * 100000 + ";"), "256"),
    "blocks": (kernel("{" * 100000 + "}" * 100000), "256"),
    "recursion": (kernel("*p = f(x);", "int f(int x) { return x ? f(x - 1) * x : 1; }"),
                  "recursion"),
    "calls": (kernel("*p = f300(x);", chain("int f0(int x) { return x; }",
                     "int f{this}(int x) {{ return f{last}(x * x); }}", 300)), "256"),
    "inlining": (kernel("f40();", chain("void f0() { barrier(CLK_GLOBAL_MEM_FENCE); }",
                        "void f{this}() {{ f{last}(); f{last}(); }}", 40)), "4194304"),
    "object": (kernel("", "constant char table[1L << 40] = {1};"), "1 GiB"),
    "struct": (kernel("", "struct s { char a[1 << 30], b; };"), "1 GiB"),
    "source": (f"/*{' ' * 100000}*/\n#if __INCLUDE_LEVEL__ < 99\n" + '#include "source.cl"\n' * 2
               + "#endif", "256 MiB"),
    "token": ("x" * 70000, "65535"),
    "macro-parameters": (f"#define M({names('a', 5000)})", "4096"),
    "parameters": (f"void f({names('int a', 2000)});", "1024"),
    "macro-calls": ("#define M(x) x\n" + "M(" * 1000 + ")" * 1000, "256"),
    "condition": ("#if " + "(" * 100000, "256"),
    "declarator": ("int " + "*" * 100000 + "p;", "256"),
    "arrays": (chain("typedef int t0;", "typedef t{last} t{this}[1];", 300), "256"),
    "structs": (chain("struct s0 { int a; };", "struct s{this} {{ struct s{last} a; }};", 300),
                "256"),
    "expression": (kernel("*p = x" + " && x" * 3000 + ";"), "2000"),
    "members": (f"struct s {{ int {names('a', 20000)}; }};", "16384"),
    "initialiser": ("constant char a[] = {[0 ... 1 << 25] = 1};", "16777216"),
    "alignment": ("constant int a __attribute__((aligned(1 << 20))) = 1;", "65536"),
    "loops": (kernel("".join(f"l{i}: x += p[x];" for i in range(1100))
                     + "".join(f"if (p[x]) goto l{i};" for i in reversed(range(1100)))), "1024"),
    "ids": (struct.pack("<5I", 0x07230203, 0x10000, 0, 1 << 31, 0), "4194304"),
    "private": (kernel("int a[200000000]; a[x] = 1; *p = a[p[1]];"), r"private memory.*\d"),
    "local": (kernel("local int a[1000000]; a[x] = 1; *p = a[p[1]];"), r"local memory.*\d"),
}
# The rest are refused before the device matters.
FOR_EACH_FAMILY = {"recursion", "calls", "inlining", "private", "local"}


class Limits(CommandCase):
    @needs_little_address_space
    def test_refusals(self) -> None:
        for name, (source, message) in PROGRAMS.items():
            self.write(f"{name}.cl", source)
            for device in ["cpu", "skl", "cypress"] if name in FOR_EACH_FAMILY else ["skl"]:
                with self.subTest(f"{name} on {device}"):
                    child = self.execute(["prlimit", f"--as={2 << 30}", "--cpu=20", CRULLER,
                                          "compile", "--stats", "-d", device, f"{name}.cl"], 1)
                    self.assertIn(f"{name}.cl", child.stderr.decode())
                    self.assertRegex(child.stderr.decode(), f"error: .*{message}")

    @needs_little_address_space
    def test_calls_that_would_multiply_a_program_stay_calls(self) -> None:
        self.write("doubling.cl", kernel("*p = f60(x);", chain(
            "int f0(int x) { return x * x; }",
            "int f{this}(int x) {{ return f{last}(f{last}(x) + 1); }}", 60)))
        for device in "cpu", "skl":
            self.execute(["prlimit", f"--as={2 << 30}", "--cpu=20", CRULLER, "compile", "--stats",
                          "-d", device, "doubling.cl"])
