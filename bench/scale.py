"""Checks that ten times the program costs about ten times the compile time and memory.

    python3 -m bench.scale -d cpu,skl -n 10000 switch loops
"""
import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

GROWTH, ALLOWED_GROWTH = 10, 15
# Times shorter than this are mostly the start of the process.
LEAST_SECONDS = 0.005


def repeat(count: int, text: str) -> str:
    return "".join(text.replace("@", str(i)) + "\n" for i in range(count))


def kernel(body: str, name: str = "k") -> str:
    return (f"kernel void {name}(global int *p) {{ int x = p[get_global_id(0)], y = 1;\n"
            f"{body} p[get_global_id(0)] = x + y; }}")


SHAPES: dict[str, Callable[[int], str]] = {
    "line": lambda n: kernel(repeat(n, "y = y * x + @; x ^= y >> 3;")),
    "memory": lambda n: kernel(repeat(n, "y = y * x + p[@]; p[2 * @] = y;")),
    "branches": lambda n: kernel(repeat(n, "if (p[@] > x) y += p[y];")),
    "pressure": lambda n: kernel(repeat(n, "int v@ = 0; if (p[@] > x) y += v@ = p[y];")
                                 + repeat(n, "y += v@;")),
    "else-if": lambda n: kernel(repeat(n, "if (x == @) y = p[@]; else") + ";"),
    "loops": lambda n: kernel(repeat(n, "for (int i = 0; i < x; i++) y += p[i + @];")),
    "switch": lambda n: kernel("switch (x) {" + repeat(n, "case 3 * @: y += p[@]; break;") + "}"),
    "goto": lambda n: kernel(repeat(n, "if (p[@] == x) goto end; y += x * @;") + "end:"),
    "barriers": lambda n: kernel(repeat(n, "p[x] = y; barrier(CLK_GLOBAL_MEM_FENCE); y += p[@];")),
    "functions": lambda n: repeat(n, "int f@(int a, int b) { return a * b + @; }")
    + kernel(repeat(n, "y = f@(x, y);")),
    "kernels": lambda n: repeat(n, kernel("y += @;", "k@")),
    "table": lambda n: "constant int table[] = {" + repeat(n, "@ * 7 % 1000," * 16) + "};"
    + kernel("y = table[x];"),
    "floats": lambda n: kernel("float f = x;" + repeat(n, "f = f * 0.5f + @.25f / (f + x);")
                               + "y = f;"),
    "longs": lambda n: kernel("ulong u = x;" + repeat(n, "u = u * (2ul * @ + 1) + (u >> 37);")
                              + "y = u;"),
    "stores": lambda n: kernel(repeat(n, "p[get_global_id(0) * 7 + @] = x + @;")),
    "gathers": lambda n: kernel(repeat(n, "y += p[(y + @) & 1023]; p[y ^ x] = @;")),
    "local": lambda n: kernel("local int t[256]; int i = get_local_id(0);" + repeat(
        n, "t[i] = y; barrier(CLK_LOCAL_MEM_FENCE); y += t[(i + @) % 256];")),
    "private": lambda n: kernel("int a[64] = {0};" + repeat(n, "a[(x + @) & 63] += a[@ % 64];")
                                + "y = a[x & 63];"),
    "arrays": lambda n: kernel(repeat(n, "{ int a[4] = {x, y, @, 1}; y += a[y & 3]; }")),
    "atomics": lambda n: kernel(repeat(n, "y += atomic_add(p + @, y);")),
    "live": lambda n: kernel(repeat(n, "int v@ = p[x + @];") + "p[x] = 0;"
                             + repeat(n, "y = y * 3 + v@;")),
    "uniform-ifs": lambda n: kernel(repeat(n, "if (p[@]) y += x; else p[x] = y;")),
    "nested-ifs": lambda n: kernel(repeat(n // 20, repeat(20, "if (y > p[@]) { y += x;")
                                          + "} else p[y] = @;" * 20)),
    "returns": lambda n: kernel(repeat(n, "if (y == @) return; y += p[y];")),
    "breaks": lambda n: kernel("for (int i = 0; i < x; i++) {" + repeat(
        n // 2, "if (y == @) break; y += p[y]; if (y < @) continue; x--;") + "}"),
    "uniform-loops": lambda n: kernel(repeat(n, "for (int i = 0; i < p[@]; i++) y = y * x + i;")),
    "short-loops": lambda n: kernel(repeat(n // 4, "for (int i = 0; i < 4; i++) y = y * x + @;")),
    "nested-loops": lambda n: kernel(repeat(
        n // 5, repeat(5, "for (int i@ = 0; i@ < x; i@++)") + "y += p[i0 + i4 + @];")),
    "carried": lambda n: kernel(repeat(n, "int v@ = @;") + "while (x-- > 0) {"
                                + repeat(n, "y = v@ += y;") + "}"),
    "fall-through": lambda n: kernel("switch (x) {" + repeat(n, "case @: y = y * 3 + @;") + "}"),
    "uniform-switch": lambda n: kernel(
        "switch (p[0]) {" + repeat(n, "case @: y = x * @; p[y] = x; break;") + "}"),
    "joined-cases": lambda n: kernel("switch (p[0]) {" + repeat(
        n, "case @: case -1 - 3 * @: y = y * x + @; if (y == 7) break;") + "}"),
    "interpreter": lambda n: kernel("while (y) switch (p[x++]) {"
                                    + repeat(n, "case @: y = y * x + @; break;") + "}"),
    "labels": lambda n: kernel(repeat(n, "l@: y += p[y]; if (y > @) goto l@;")),
    "calls": lambda n: "int f(global int *p, int x) { int y = 1;"
    + repeat(16, "y = y * x + p[y + @];") + "return y; }" + kernel(repeat(n // 4, "y += f(p, y);")),
    "call-chains": lambda n: repeat(n // 50, "int f@_0(int a) { return a; }" + "".join(
        f"int f@_{d + 1}(int a) {{ return f@_{d}(a * a + {d}) ^ a; }}" for d in range(50)))
    + kernel(repeat(n // 50, "y = f@_50(x + y);")),
    "own-tables": lambda n: repeat(n, "constant int t@[] = {@, 2};" + kernel("y = t@[x];", "k@")),
    "builtins": lambda n: kernel("float f = x;" + repeat(n // 10, "f = sin(f) + exp(f + @);")
                                 + "y = f;"),
}


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(cruller: str, device: str, source: str) -> tuple[float, float]:
    """CPU seconds and MiB. The statistics make the CPU device generate its code."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scale.cl")
        path.write_text(source)
        report = Path(folder, "usage")
        before = seconds_of_children()
        subprocess.run(["time", "-o", report, "-f", "%M", "prlimit", "--cpu=20", cruller, "compile",
                        "-d", device, path, "-o", path.with_suffix(".bin"),
                        *(["--stats"] if device == "cpu" else [])],
                       stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
        return seconds_of_children() - before, int(report.read_text()) / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)}; the default is all")
    parser.add_argument("-d", "--devices", default="cpu,skl,dg2", help="a comma list")
    parser.add_argument("-n", "--statements", type=int, default=10000, help="in the larger program")
    parser.add_argument("-r", "--runs", type=int, default=3, help="of which the fastest counts")
    parser.add_argument("--cruller", default="build/bin/cruller")
    args = parser.parse_args()
    misses = 0
    for shape in args.shapes or SHAPES:
        for device in args.devices.split(","):
            try:
                small, large = (min(measure(args.cruller, device, SHAPES[shape](count))
                                    for _ in range(args.runs))
                                for count in (args.statements // GROWTH, args.statements))
            except subprocess.CalledProcessError as error:
                misses += "cannot run" not in error.stderr  # a chip lacks the construct
                reason = error.stderr.partition("error: ")[2].strip() or "failed"
                print(f"{shape:14} {device:7} {reason}", flush=True)
                continue
            time, memory = large[0] / max(small[0], LEAST_SECONDS), large[1] / small[1]
            is_miss = max(time, memory) > ALLOWED_GROWTH
            misses += is_miss
            print(f"{shape:14} {device:7} {large[0]:6.2f} s {time:5.1f}x  {large[1]:6.0f} MiB "
                  f"{memory:5.1f}x{'  too steep' if is_miss else ''}", flush=True)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
