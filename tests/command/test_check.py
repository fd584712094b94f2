"""The checker: each kind of fault is reported with its line, and what is right draws nothing."""
import os
import signal
import subprocess
import sys
import textwrap

from tests.command.case import CommandCase
from tests.drivers.programs import CRULLER

IDS = "#define G get_global_id(0)\n#define L get_local_id(0)\n"
TILE = "local int t[16];"
LOCAL, GLOBAL = "barrier(CLK_LOCAL_MEM_FENCE);", "barrier(CLK_GLOBAL_MEM_FENCE);"
TYPES = """
typedef struct { char c; int i; float3 v; union { char a; long b; } u; } Padded;
constant int table[4] = {1, 2, 3, 4};
int get(int *p, int i) { return p[i]; }
"""


class KernelTest(CommandCase):
    """Each body runs as 4 groups of 16, with `a` counting 64 ints and `o` holding 64 zeroes."""

    def check(self, body: str, status: int, more: str = "") -> tuple[str, str]:
        """The body starts on line 8."""
        self.write("k.cl", f"{IDS}{TYPES}kernel void k(global int *a, global int *o) {{\n{body}}}")
        words = f"run k.cl --check --global 64 --local 16 a=iota -p o -w {more}".split()
        child = self.execute([CRULLER, *words], status)
        return child.stdout.decode(), child.stderr.decode()

    def finds(self, body: str, *parts: str, more: str = "") -> None:
        with self.subTest(body):
            report = self.check(body, 1, more)[1]
            self.assertEqual(report.count(": error: "), 1, report)
            for part in parts:
                self.assertIn(part, report)

    def passes(self, body: str, more: str = "") -> None:
        with self.subTest(body):
            self.assertEqual(self.check(body, 0, more)[1], "")

    def test_a_whole_report(self) -> None:
        output, report = self.check("  o[G] = a[G + 2]; // shifted\n", 1)
        self.assertEqual(output.split(), [*map(str, range(2, 64)), "0", "0"])
        self.assertEqual(report, textwrap.dedent("""\
            k.cl:8: error: out-of-bounds read of global buffer 'a'
                8 |   o[G] = a[G + 2]; // shifted
              read of 4 bytes at offset 256 of 256 by work-item 62 (local id 14 in group 3)
              in kernel 'k', 2 times in this launch
            """))

    def test_bounds(self) -> None:
        self.finds("o[(int)G - 1] = 1;", "write of global buffer 'o'", "offset -4 ")
        self.finds("o[G] = vload3(0, a + G).x;", "12 bytes at offset 248")
        self.finds("o[G] = table[L];", "read of constant 'table'", "work-item 4 ")
        self.finds(TILE + "t[L + 1] = 1;", "write of local variable 't'")
        self.finds("int p[2] = {0}, q[2] = {0}; o[G] = get(p, 2) + q[0];",
                   "k.cl:6: error: out-of-bounds read of private variable 'p'")
        self.finds("atomic_inc(o + 64);", "atomic operation on global buffer 'o'")
        self.finds(TILE + "event_t e = async_work_group_copy(t, a + 49, 16, 0);"
                   "wait_group_events(1, &e);", "k.cl:8: error: out-of-bounds read")
        self.finds("*(global int *)(size_t)o[G] = 1;", "null pointer")
        self.finds("*(global int *)(0x123456789000 * (G + 1)) = 1;", "no object")
        self.finds("o[G] = *(global int *)((global char *)a + 2);", "misaligned read")
        self.passes("global int *p = a - 1000; o[G] = p[1000 + G];")
        self.passes("o[G] = *(global int *)(((size_t)(a + G) & ~7) + 4);")

    def test_the_optimiser_hides_nothing(self) -> None:
        self.finds("int unused = a[64];", "out-of-bounds read")
        self.finds("int p[4]; p[4] = 1;", "out-of-bounds write")
        self.finds("int x; if (G) x = 5; o[G] = x;", "stored to global buffer 'o'", "work-item 0 ")

    def test_a_loop_that_a_fault_makes_endless_stops(self) -> None:
        report = self.check("size_t i = 0; while (a[i] != -1) i++; o[G] = i;", 1)[1]
        self.assertIn("out-of-bounds read", report)
        self.assertIn("stopped", report)
        self.assertIn("stopped", self.check("int step; for (int i = 0; i < 9; i += step) {}", 1)[1])

    def test_races(self) -> None:
        self.finds(TILE + "t[L] = 1;\no[G] = t[15 - L];",
                   "k.cl:9: error: data race on local variable 't'",
                   "k.cl:8: note: the other access is a write by work-item 15 ")
        self.finds(TILE + f"t[L] = 1; {GLOBAL} o[G] = t[15 - L];", "race on local")
        self.finds(f"a[G] = 1; {LOCAL} o[G] = a[G ^ 1];", "race on global buffer 'a'",
                   "flags lack CLK_GLOBAL_MEM_FENCE")
        self.finds(f"a[G] = 1; {GLOBAL} o[G] = a[G ^ 16];", "race on global buffer 'a'")
        self.finds("o[0] += 1;", "race on global buffer 'o'")
        self.finds("int x = a[0]; if (G == 15) a[0] = x + 1;", "other access is a read")
        self.finds("if (L == 0) o[0] = G;", "other access is a write")
        self.finds("atomic_inc(o); if (G == 63) a[0] = o[0];", "an atomic operation")
        self.finds("((global char *)o)[G] = 1; a[G] = ((global char *)o)[G ^ 1];", "race")
        self.passes(TILE + f"t[L] = 1; {LOCAL} o[G] = t[15 - L];")
        self.passes(f"a[G] = 1; {GLOBAL} o[G] = a[G ^ 1];")
        self.passes("((global char *)o)[G] += 1;")

    def test_stores_of_one_value(self) -> None:
        self.passes("o[0] = 7;")
        self.finds("o[0] = 7;", "data race", more="--check-same-value")
        self.finds("o[0] = 7; if (G == 0) o[0] = 8;", "data race")

    def test_atomics_and_fences(self) -> None:
        self.passes("volatile global int *p = o; int old;"
                    "do old = *p; while (atomic_cmpxchg(p, old, old + 1) != old);")
        last_group = ("if (L == 0) { a[G] = 1; %s if (atomic_inc(o) == 3)"
                      "o[1] = a[0] + a[16] + a[32] + a[48]; }")
        self.passes(last_group % "mem_fence(CLK_GLOBAL_MEM_FENCE);")
        self.finds(last_group % "", "race on global buffer 'a'")

    def test_sub_groups_are_the_devices(self) -> None:
        swap = TILE + "t[L] = 1; sub_group_barrier(CLK_LOCAL_MEM_FENCE); o[G] = t[L ^ 1];"
        self.passes(swap, more="-d skl -cl-std=CL3.0")
        body = "o[G] = sub_group_reduce_add(a[G]);"
        plain = self.check(body, 0, "-d skl -cl-std=CL3.0")[0]
        self.assertEqual(plain, self.cruller(
            "run k.cl -d skl -cl-std=CL3.0 --global 64 --local 16 a=iota -p o"))

    def test_barriers(self) -> None:
        self.finds(f"if (L < 5) {LOCAL}", "k.cl:8: error: divergent barrier", "5 of 16")
        self.finds(f"if (G > 60) return; {LOCAL}", "13 of 16", "work-item 61 ")
        self.finds(f"for (int i = 0; i <= L; i++) {LOCAL}", "divergent barrier")
        self.passes(f"if (get_group_id(0) & 1) {LOCAL}")
        self.passes(f"for (int i = 0; i <= L; i++) if (!i) {LOCAL}")

    def test_values_that_were_never_written(self) -> None:
        self.finds("int x;\nif (x > 1) o[G] = 1;", "k.cl:9: error: a branch depends",
                   "k.cl:8: note")
        self.finds("int i; o[G] = a[i & 7];", "an address depends")
        self.finds("float p[4]; p[0] = 1; o[G] = sin(p[L & 1]);", "private variable 'p'")
        self.finds(TILE + "o[G] = t[L];", "local variable 't' that were never written")
        self.finds(TILE + f"if (G < 16) t[L] = 1; {LOCAL} o[G] = t[L];", "work-item 16 ")
        self.finds("for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; o[G] = x; }", "stored")
        self.passes("int x, y = x; o[G] = G < 64 ? 1 : y;")
        self.passes("float4 v; v.x = G; o[G] = pow(v, v).x + tan(v).x;")
        self.passes("uint x; x = (x & ~255) | L; o[G] = (uchar)x;")

    def test_padding(self) -> None:
        store = "Padded p; p.c = 1; p.v = 2; p.u.a = 3; %s if (!G) *(global Padded *)o = p;"
        self.passes(store % "p.i = 4;")
        self.finds(store % "", "stored to global buffer 'o'", "private variable 'p'")

    def test_tiny_groups(self) -> None:
        self.write("k.cl", "kernel void k(global int *o) { o[get_global_linear_id()] = "
                   "get_group_id(0) * 100 + get_group_id(1) * 10 + get_local_id(1); }")
        words = "run k.cl -cl-std=CL3.0 --global 7x12 --local 1x3 -p o"
        self.assertEqual(self.cruller(words, "--check"), self.cruller(words))

    def test_images(self) -> None:
        self.write("k.cl", """kernel void k(read_only image2d_t in, write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, TO, read_imagef(in, (sampler_t)(MODE), at + 1)); }""")
        words = "run k.cl --check --global 4x4 in=ones out=zeros -DMODE=CLK_ADDRESS_%s -DTO=%s"
        self.cruller(words % ("CLAMP", "at"))
        self.refuses(words % ("NONE", "at"), 1, "read of pixel (4,1,0) of 4x4x1")
        self.refuses(words % ("CLAMP", "at-1"), 1, "out-of-bounds write of image 'out'")
        self.refuses(words % ("CLAMP", "at/2"), 1, "data race on image 'out'")

    def test_machine_code(self) -> None:
        self.cruller("compile fill.cl -d skl")
        words = "run fill.bin --check --global 16 out=zeros:15".split()
        self.assertIn(b"given as machine code", self.execute([CRULLER, *words], 1).stderr)


HOST = '''
import numpy, pyopencl as cl
flags = cl.mem_flags
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
copy = cl.Program(context, """kernel void copy(global int *to, global int *from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}""").build().copy
data = numpy.arange(64, dtype="int32")
def new(access=flags.READ_WRITE): return cl.Buffer(context, access, 256)
def full(access=0): return cl.Buffer(context, access | flags.COPY_HOST_PTR, hostbuf=data)
'''


class ApplicationTest(CommandCase):
    def host(self, code: str, status: int = 1, shell: str = "") -> str:
        self.write("host.py", HOST + code)
        command = ["sh", "-c", f"'{sys.executable}' host.py {shell}"]
        return self.execute([CRULLER, "exec", "-d", "skl", "--check", "--", *command], status,
                            environment={"XDG_CACHE_HOME": str(self.folder)}).stderr.decode()

    def test_written_bytes_follow_transfers(self) -> None:
        self.assertEqual(self.host(textwrap.dedent("""
            a, b = new(), new()
            cl.enqueue_copy(queue, a, data[:16])
            cl.enqueue_fill_buffer(queue, a, numpy.int32(1), 64, 64)
            copy(queue, (16,), None, a.get_sub_region(128, 128), a.get_sub_region(0, 128))
            mapped, _ = cl.enqueue_map_buffer(queue, a, cl.map_flags.WRITE, 192, 16, "int32")
            mapped.base.release(queue)
            cl.enqueue_copy(queue, b, a)
            copy(queue, (64,), None, new(), b)
            """), 0), "")

    def test_each_misuse_is_reported_once(self) -> None:
        report = self.host(textwrap.dedent("""
            half = new()
            cl.enqueue_copy(queue, half, data[:32])
            a = full()
            mapped, _ = cl.enqueue_map_buffer(queue, a, cl.map_flags.READ, 0, 64, "int32")
            for _ in range(2):
                copy(queue, (64,), None, new(), half)
                copy(queue, (64,), None, full(flags.READ_ONLY), full(flags.WRITE_ONLY))
                copy(queue, (64,), None, a, full())
                for call in (lambda: copy(queue, (64,), (7,), half, half),
                             lambda: cl.enqueue_copy(queue, data, half, src_offset=4),
                             lambda: copy.set_arg(0, numpy.int16(1)),
                             lambda: cl.Buffer(context, 0, 0)):
                    try:
                        call()
                    except cl.Error:
                        pass
            """), shell="; true")
        for part in ["<program>:2: error: an uninitialised value is stored to global buffer 'to'",
                     "2 |     to[get_global_id(0)] = from", "by work-item 32 ",
                     "write of global buffer 'to', which is CL_MEM_READ_ONLY",
                     "read of global buffer 'from', which is CL_MEM_WRITE_ONLY",
                     "while the host has it mapped",
                     "clEnqueueNDRangeKernel fails with CL_INVALID_WORK_GROUP_SIZE: the local size",
                     "256 bytes at offset 4 are outside the buffer",
                     "argument 0 ('to') of kernel 'copy' takes 8 bytes, not 2",
                     "clCreateBuffer fails with CL_INVALID_BUFFER_SIZE", "found 8 faults"]:
            self.assertIn(part, report)

    def test_a_released_argument(self) -> None:
        self.assertIn("argument 1 ('from') of kernel 'copy' has been released", self.host(
            "a, b = full(), full()\ncopy.set_args(a, b)\nb.release()\nc = full()\n"
            "cl.enqueue_nd_range_kernel(queue, copy, (64,), None)"))

    def test_overlapping_arguments_race(self) -> None:
        self.assertIn("data race", self.host(
            "a = full()\ncopy(queue, (32,), None, a.get_sub_region(128, 128), a)\n"
            "queue.finish()\ncl.Program(context, 'kernel void k(global int *p, const global int *q)"
            "{ p[get_global_id(0)] = q[32]; }').build()"
            ".k(queue, (32,), None, a.get_sub_region(128, 128), a)"))

    def test_the_programs_own_status_is_kept(self) -> None:
        for script, status in [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)]:
            self.execute([CRULLER, "exec", "--check", "--", "sh", "-c", script], status,
                         environment={"TMPDIR": str(self.folder)})
        self.assertEqual(self.files(), {"fill.cl"})

    def test_a_signal_reaches_the_program(self) -> None:
        command = [str(CRULLER), "exec", "--check", "--", "sh", "-c", "echo; exec sleep 60"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            assert child.stdout
            child.stdout.readline()
            os.kill(child.pid, signal.SIGTERM)
            self.assertEqual(child.wait(30), 128 + signal.SIGTERM)
