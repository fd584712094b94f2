"""Times float functions on the CPU device: plainly, as native_, and with -cl-fast-relaxed-math.

    python3 -m bench.maths [FUNCTION...]
"""
import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

ITEMS, ROUNDS, REPEATS = 1 << 16, 1 << 14, 3
PLAIN = {"recip": "1 / x", "divide": "y / x"}
FUNCTIONS = "recip divide sqrt rsqrt exp exp2 log log2 powr sin cos tan".split()
KERNEL = """
kernel void k(global float *out, float y, int rounds)
{
    float x = 1 + get_global_id(0) * 1e-5f, sum = 0;
    for (int i = 0; i < rounds; i++, x += 1e-4f)
        sum += CALL;
    out[get_global_id(0)] = sum;
}
"""


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime - before.ru_utime + after.ru_stime - before.ru_stime


def picoseconds(cruller: Path, call: str, *options: str) -> float:
    """Of one core, for each call."""
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        print(KERNEL.replace("CALL", call), file=file, flush=True)
        command = [str(cruller), "run", file.name, "-d", "cpu", "--global", str(ITEMS),
                   "out=zeros", "y=1.3", f"rounds={ROUNDS}", *options]
        return min(cpu_seconds(command) for _ in range(REPEATS)) / ITEMS / ROUNDS * 1e12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("functions", nargs="*", default=FUNCTIONS)
    parser.add_argument("--cruller", type=Path, default=Path("build/bin/cruller"))
    args = parser.parse_args()

    print("| Function | Plain, ps | `native_` | Relaxed |\n|---|--:|--:|--:|")
    for name in args.functions:
        call = name + {"divide": "(y, x)", "powr": "(x, y)"}.get(name, "(x)")
        plain = picoseconds(args.cruller, PLAIN.get(name, call))
        native = picoseconds(args.cruller, "native_" + call)
        relaxed = picoseconds(args.cruller, PLAIN.get(name, call), "-cl-fast-relaxed-math")
        print(f"| `{name}` | {plain:.0f} | {plain / native:.1f}x | {plain / relaxed:.1f}x |",
              flush=True)


if __name__ == "__main__":
    main()
