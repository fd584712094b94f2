"""A program past a limit of docs/limits.md is refused by name, quickly, and in modest memory."""
from tests.command.case import CRULLER, CommandCase


def kernel(body: str, before: str = "") -> str:
    return f"{before}\nkernel void k(global int *p) {{ int x = p[get_global_id(0)]; {body} }}"


def chain(first: str, link: str, count: int) -> str:
    return "\n".join([first, *(link.format(this=i + 1, last=i) for i in range(count))])


PROGRAMS = {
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
    "object": (kernel("", "constant char table[1L << 40] = {1};"), "too large"),
    "private": (kernel("int a[200000000]; a[x] = 1; *p = a[p[1]];"), "private memory"),
    "local": (kernel("local int a[1000000]; a[x] = 1; *p = a[p[1]];"), "local memory"),
}


class Limits(CommandCase):
    def test_refusals(self) -> None:
        for name, (source, message) in PROGRAMS.items():
            self.write(f"{name}.cl", source)
            for device in "cpu", "skl":
                with self.subTest(f"{name} on {device}"):
                    child = self.execute(["prlimit", f"--as={2 << 30}", "--cpu=20", CRULLER,
                                          "compile", "--stats", "-d", device, f"{name}.cl"], 1)
                    self.assertIn(f"{name}.cl", child.stderr.decode())
                    self.assertIn(message, child.stderr.decode())
