"""cruller compile and cruller disasm."""
import json

from tests.command.case import CRULLER, FILL, CommandCase

BROKEN = "kernel void k(global int *p)\n{\n    *p = nothing;\n}\n"


class Outputs(CommandCase):
    def test_preprocessing_needs_no_device(self) -> None:
        self.assertIn("kernel void fill", self.cruller("compile fill.cl -E"))

    def test_default_names(self) -> None:
        self.write("sub/other.cl", FILL)
        self.cruller("compile fill.cl sub/other.cl -d skl")
        self.cruller("compile fill.cl -d skl,kbl,skl -o made/here/")
        self.assertEqual(self.files(), {"fill.cl", "sub/other.cl", "fill.bin", "other.bin",
                                        "made/here/fill.skl.bin", "made/here/fill.kbl.bin"})
        self.assertEqual(self.read("fill.bin"), self.read("made/here/fill.skl.bin"))
        self.assertIn("kbl", self.cruller("disasm made/here/fill.kbl.bin"))

    def test_standard_streams(self) -> None:
        self.cruller("compile fill.cl -d skl")
        piped = self.execute([CRULLER, "compile", "-", "-dskl", "-o", "-"], stdin=FILL.encode())
        self.assertEqual(piped.stdout, self.read("fill.bin"))
        listing = self.execute([CRULLER, "disasm", "-"], stdin=piped.stdout).stdout.decode()
        self.assertIn("EOT", listing)
        self.assertEqual(self.cruller("compile fill.cl -d skl -S"), listing)

    def test_many_files_match_one_at_a_time(self) -> None:
        names = [f"k{i}.cl" for i in range(24)]
        for i, name in enumerate(names):
            self.write(name, FILL.replace("7", str(i)))
        self.cruller("compile -d skl -o all/", *names)
        for i, name in enumerate(names):
            self.cruller("compile -d skl -o one.bin", name)
            self.assertEqual(self.read(f"all/k{i}.bin"), self.read("one.bin"))

    def test_outputs_may_not_collide(self) -> None:
        self.write("sub/fill.cl", FILL)
        self.write("other.cl", FILL)
        self.refuses("compile fill.cl sub/fill.cl -d skl", 2, "both be written to 'fill.bin'")
        self.refuses("compile fill.cl other.cl -d skl -o one.bin", 2, "needs a folder")
        self.refuses("compile fill.cl -d skl -o ./fill.cl", 1, "would replace the input")
        self.assertEqual(self.read("fill.cl").decode(), FILL)
        self.cruller("compile fill.cl -d skl")
        self.refuses("disasm fill.bin -o fill.bin", 2, "would replace an input")

    def test_a_failure_leaves_the_old_output(self) -> None:
        self.write("out.bin", "old")
        self.write("broken.cl", BROKEN)
        self.refuses("compile broken.cl -d skl -o out.bin", 1, "broken.cl:3:10: error:")
        full = self.execute([CRULLER, "compile", "fill.cl", "-dskl", "-oout.bin"], 1, file_limit=99)
        self.assertIn(b"cannot write 'out.bin'", full.stderr)
        self.assertEqual(self.read("out.bin"), b"old")
        self.assertEqual(self.files(), {"fill.cl", "broken.cl", "out.bin"})

    def test_links_and_devices_are_written_through(self) -> None:
        self.write("real.bin", "old")
        (self.folder / "link.bin").symlink_to("real.bin")
        self.cruller("compile fill.cl -d skl -o link.bin")
        self.assertEqual(self.read("real.bin")[:4], b"\x7fELF")
        piped = self.execute([CRULLER, "compile", "fill.cl", "-dskl", "-o", "/dev/stdout"])
        self.assertEqual(piped.stdout, self.read("real.bin"))

    def test_depfile(self) -> None:
        self.write("my headers/a$#.h", '#include "b.h"\n#include "b.h"\n')
        self.write("my headers/b.h", '#line 1 "made-up.h"\n')
        self.write("k.cl", '#include "a$#.h"\n' + FILL)
        self.cruller("compile k.cl -d skl -o out/ -MD -I", "my headers")
        self.assertEqual(self.read("out/k.d").decode().split(" \\\n  "),
                         ["out/k.bin:", "k.cl", "my\\ headers/a$$\\#.h", "my\\ headers/b.h\n"])
        self.cruller("compile fill.cl -d skl -MF rule -MT goal")
        self.assertEqual(self.read("rule"), b"goal: \\\n  fill.cl\n")

    def test_make_reads_the_rule(self) -> None:
        self.write("gone.h", "")
        self.write("k:1.cl", '#include "gone.h"\n' + FILL)
        self.cruller("compile k:1.cl -d skl -MMD -MP")
        self.write("Makefile", "%.bin: ; @echo stale\ninclude *.d\n")
        self.assertNotIn("stale", self.output("make", "k:1.bin"))
        (self.folder / "gone.h").unlink()
        self.assertIn("stale", self.output("make", "k:1.bin"))


class Inputs(CommandCase):
    def test_build_options(self) -> None:
        self.write("k.cl", "#warning hello\nA B(1) C\n")
        self.assertIn("1 [1] C", self.cruller("compile k.cl -d skl -E -w -DA -D B(x)=[x] -DC -UC"))
        self.refuses("compile k.cl -d skl -E", 0, "warning: hello")
        self.refuses("compile k.cl -d skl -E -Werror", 1, "error: hello")

    def test_bad_files(self) -> None:
        self.cruller("compile fill.cl -d skl")
        self.cruller("compile fill.cl -d skl -c")
        self.write("short.bin", self.read("fill.bin")[:200])
        self.write("short.o", self.read("fill.o")[:60])
        self.write("future.o", self.read("fill.o").replace(b"CRULLERO\1", b"CRULLERO\2"))
        with open(self.folder / "huge.cl", "wb") as huge:
            huge.truncate(1 << 30)
        self.refuses("compile absent.cl -d skl", 1, "cannot read 'absent.cl'")
        self.refuses("compile huge.cl -d skl", 1, "limit of 256 MiB")
        self.refuses("compile fill.cl -d skl -o absent/k.bin", 1, "cannot write 'absent/k.bin'")
        self.refuses("compile fill.bin -d kbl", 1, "is for skl, not kbl")
        self.refuses("compile short.o -d skl", 1, "short.o: error: the compiled object is cut")
        self.refuses("compile future.o -d skl", 1, "format version 2")
        self.refuses("disasm short.bin", 1, "error:")
        self.refuses("disasm fill.cl", 1, "holds no machine code")
        self.refuses("disasm fill.bin -k absent", 1, "no kernel 'absent'")

    def test_figures(self) -> None:
        self.write("broken.cl", BROKEN)
        report = self.execute([CRULLER, "compile", "broken.cl", "fill.cl", "-dskl", "--json"], 1)
        broken, good = json.loads(report.stdout)
        self.assertEqual((broken["ok"], broken["output"], broken["kernels"]), (False, None, []))
        self.assertIn("'nothing'", broken["log"])
        self.assertEqual((good["ok"], good["output"], good["log"]), (True, "fill.bin", ""))
        kernel, = good["kernels"]
        listing = self.cruller("disasm fill.bin").splitlines()
        self.assertEqual(kernel["sends"], sum(" send" in line for line in listing))
        self.assertEqual(kernel["instructions"],
                         sum(not line.startswith(("//", "L")) for line in listing))
        row = self.cruller("compile fill.bin --stats").splitlines()[-1].split()
        self.assertEqual(row, [str(value) for value in kernel.values()])


class Linking(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("main.cl", """
            extern constant int table[3];
            int lookup(int);
            kernel void add(global int *, int);
            static int own(void) { return 1000; }
            inline int same(int x) { return x; }
            kernel void k(global int *out) { *out = own() + lookup(same(1)); add(out, table[2]); }
            """)
        self.write("part.cl", """
            constant int table[3] = {1, 20, LAST};
            static int own(void) { return 4; }
            inline int same(int x) { return x; }
            kernel void add(global int *out, int x) { *out += x; }
            int lookup(int i) { return table[same(i)] + own(); }""")

    def test_arguments_outlive_a_call_in_a_loop_without_spilling(self) -> None:
        self.write("loop.cl", """
            __attribute__((noinline)) float f(float x, float y) { return x * y + cos(x); }
            kernel void k(global float *out, int steps, float scale)
            {
                float x = get_global_id(0);
                for (int i = 0; i < steps; i++)
                    x = f(x, x + 1) * scale;
                out[get_global_id(0)] = x;
            }""")
        for report in json.loads(self.cruller("compile loop.cl -dskl,dg2 --json")):
            self.assertEqual(report["kernels"][0]["spill_bytes"], 0)

    def test_objects_and_libraries(self) -> None:
        self.cruller("compile part.cl -d skl -c -DLAST=300")
        self.cruller("compile --link -create-library part.o -o library.a")
        for part in "part.o", "library.a", "part.cl -DLAST=300":
            self.cruller(f"compile --link main.cl {part} -d skl")
            self.assertEqual(self.cruller("run main.bin -k k --global 1 -p out"), "1324\n")

    def test_errors(self) -> None:
        self.write("wrong.cl", "float lookup(float x) { return x; }")
        self.write("half.cl",
                   "int lookup(int x) { return x; } kernel void add(global int *p, int x)"
                   "{ *p = x; }")
        link = "compile -d skl -DLAST=1 --link "
        self.refuses(link + "main.cl", 1, "lookup")
        self.refuses(link + "main.cl half.cl", 1, "table")
        self.refuses(link + "main.cl part.cl half.cl", 1, "'add' is defined more than once")
        self.refuses(link + "fill.cl fill.cl", 1, "'fill' is defined more than once")
        self.refuses(link + "main.cl wrong.cl", 1, "conflicting types for 'lookup'")
