"""cruller run and cruller exec."""
import ast
import struct
import zlib

from tests.command.case import CRULLER, EXAMPLES, CommandCase
from tests.drivers.programs import PIGLIT


def npy(dtype: str, shape: tuple[int, ...], data: bytes, fortran: bool = False) -> bytes:
    header = repr({"descr": dtype, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def png(rows: list[bytes], depth: int = 8, extra: bytes = b"tEXta\0b") -> bytes:
    """Takes rows of RGB."""
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    return (b"\x89PNG\r\n\x1a\n"
            + chunk(struct.pack(">4sIIBB3x", b"IHDR", len(rows[0]) * 8 // depth // 3, len(rows),
                                depth, 2)) + chunk(extra)
            + chunk(b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)))
            + chunk(b"IEND"))


class Run(CommandCase):
    def kernel(self, parameters: str, body: str = "", before: str = "") -> None:
        self.write("k.cl", f"{before}\nkernel void k({parameters}) "
                           f"{{ size_t i = get_global_id(0); {body}; }}")

    def shows(self, element: str, value: str, expected: str) -> None:
        with self.subTest(value):
            self.kernel(f"global {element} *a")
            self.assertEqual(self.cruller(f"run k.cl --global 3 a={value} -p a"), expected + "\n")

    def test_the_examples_do_what_their_comments_say(self) -> None:
        for name, expected in ("saxpy", "1 3 5 7 9 11 13 15\n"), ("sum", "523776\n"):
            words = (EXAMPLES / f"{name}.cl").read_text().split("*/")[0].split()
            self.assertEqual(self.cruller("run", EXAMPLES / f"{name}.cl", *words[4:]), expected)

    def test_spills_go_past_the_reach_of_a_scratch_message(self) -> None:
        count, total = 4608, 0
        self.kernel("global volatile uint *a",
                    "".join(f"uint v{n} = a[i] + {n};" for n in range(count)) + "uint s = a[i];"
                    + "".join(f"s = s * 3 + v{n};" for n in range(count)) + "a[i] = s")
        for n in range(count):
            total = (total * 3 + n) % 2**32
        for device in "bdw", "skl", "tgllp", "dg2":
            self.assertEqual(self.cruller(f"run k.cl -d {device} --global 1 a=zeros -p a"),
                             f"{total}\n")

    def test_generated_data(self) -> None:
        self.shows("int", "zeros", "0 0 0")
        self.shows("float2", "ones", "1,1 1,1 1,1")
        self.shows("short3", "iota:2", "0,1,2 3,4,5")
        self.shows("uchar", "iota:2x2", "0 1\n2 3")
        self.shows("float", "0.1,-2e3,inf,1.5f", "0.1 -2000 inf 1.5")
        self.shows("half", "0.1", "0.1 0.1 0.1")
        self.shows("ulong", "0xffffffffffffffff,-2:4", "18446744073709551615 18446744073709551614 "
                                                       "18446744073709551615 18446744073709551614")
        self.shows("void", "iota:2:uint", "0 1")
        self.kernel("global float *a")
        text = self.cruller("run k.cl --global 1000 a=random -p a")
        self.assertEqual(text, self.cruller("run k.cl --global 1000 a=random -p a"))
        numbers = [float(word) for word in text.split()]
        self.assertTrue(0 <= min(numbers) < 0.01 and 0.99 < max(numbers) < 1)

    def test_values(self) -> None:
        self.kernel("char c, long3 v, int2 same, Pair p, global long *none, global long *out",
                    "out[0] = c; vstore3(v, 0, out + 1); out[4] = same.y; out[5] = p.b;"
                    "out[6] = !none", "typedef struct { int a, b; } Pair;")
        self.assertEqual(self.cruller("run k.cl --global 1 0=-5 v=1,2,9007199254740993 same=4 "
                                      "p=7,8:int none=null out=0:7 -p out"),
                         "-5 1 2 9007199254740993 4 8 1\n")

    def test_sizes(self) -> None:
        self.kernel("global int2 *a", "a[(get_global_id(1) - 20) * 4 + i - 10] ="
                                      "(int2)(i, get_local_id(0) + 10 * get_group_id(1))")
        self.assertEqual(self.cruller("run k.cl --global 4,2 --local 2x1 --offset 10,20 -p a"),
                         "10,0 11,1 12,0 13,1\n10,10 11,11 12,10 13,11\n")

    def test_files(self) -> None:
        self.kernel("global float3 *a", "a[get_global_id(1) * 2 + i] *= 2")
        self.write("in.npy", npy("<f4", (1, 2, 3), struct.pack("6f", *range(6))))
        self.cruller("run k.cl a=in.npy -o a=out.npy -o a=out.raw -o a=out.txt")
        saved = self.read("out.npy")
        self.assertEqual(ast.literal_eval(saved[10:-24].decode()),
                         {"descr": "<f4", "fortran_order": False, "shape": (1, 2, 3)})
        self.assertEqual(struct.unpack("6f", saved[128:]), (0, 2, 4, 6, 8, 10))
        self.assertEqual(self.read("out.txt"), b"0,2,4 6,8,10\n")
        self.assertEqual(self.cruller("run k.cl a=out.raw -p a"), "0,4,8 12,16,20\n")
        self.write("wide.npy", npy("<i8", (3,), struct.pack("3q", 1, -2, 3)))
        converted = self.execute([CRULLER, "run", "k.cl", "a=wide.npy", "-pa"])
        self.assertEqual(converted.stdout, b"2,-4,6\n")
        self.assertIn(b"converted from long to float", converted.stderr)

    def test_arrays_as_numpy_saves_them(self) -> None:
        self.write("big.npy", npy(">i2", (2,), struct.pack(">2h", 1, -300)))
        self.shows("short", "big.npy", "1 -300")
        piped = self.execute([CRULLER, "run", "k.cl", "a=-", "-pa"], stdin=self.read("big.npy"))
        self.assertEqual(piped.stdout, b"1 -300\n")
        self.write("turned.npy", npy("|u1", (2, 1, 3), bytes([1, 4, 2, 5, 3, 6]), fortran=True))
        self.shows("uchar", "turned.npy", "1 2 3\n4 5 6")
        self.write("complex.npy", npy(">c8", (2, 2), struct.pack(">8f", *range(8)), fortran=True))
        self.shows("float2", "complex.npy", "0,1 4,5\n2,3 6,7")
        self.write("deep.npy", npy("|b1", (2, 1, 1, 1, 1, 2), bytes([1, 0, 0, 1])))
        self.shows("uchar", "deep.npy", "1 0\n0 1")

    def test_tables(self) -> None:
        self.write("sheet.csv", "\ufeff# heights\r\n1, 2.5,3\r\n\r\n4,5,6e1 # last")
        self.shows("float", "sheet.csv", "1 2.5 3\n4 5 60")
        self.shows("float3", "sheet.csv", "1,2.5,3 4,5,60")
        self.write("german.csv", '"1,5";2\n;\n3;4,25\n')
        self.shows("float", "german.csv", "1.5 2\n3 4.25")
        self.write("ragged.txt", "1\t2 3\r4\r")
        self.shows("int", "ragged.txt", "1 2 3 4")
        self.shows("uchar", "ragged.txt:raw", "49 9 50 32 51 13 52 13")
        self.kernel("global double2 *a")
        for size, name in ("3x2", "a.txt"), ("3x2", "a.csv"), ("3", "b.txt"), ("3", "b.csv"):
            saved = self.cruller(f"run k.cl --global {size} a=random -p a -o a={name}")
            self.assertEqual(self.cruller(f"run k.cl a={name} -p a"), saved)

    def test_pictures_keep_their_levels(self) -> None:
        linear = b"gAMA" + struct.pack(">I", 100000)
        self.write("deep.png", png([struct.pack(">3H", 1, 300, 65534)], 16, linear))
        self.kernel("global ushort3 *a")
        self.cruller("run k.cl a=deep.png -o a=out.png")
        self.shows("ushort3", "out.png", "1,300,65534")

    def test_pictures(self) -> None:
        self.write("in.png", png([bytes([255, 0, 51, 9, 9, 9])]))
        path = "in.png"
        self.shows("uchar4", path, "255,0,51,255 9,9,9,255")
        self.shows("uchar", path, "82 9")
        self.shows("ushort3", path, "65535,0,13107 2313,2313,2313")
        self.kernel("global float4 *a", "a[i].xyz = 1 - a[i].xyz; a[i].x *= 2")
        self.cruller("run k.cl a=in.png -o a=out.png")
        self.shows("uchar", "out.png:uchar3", "0,255,204 255,246,246")

    def test_images_and_samplers(self) -> None:
        self.write("in.png", png([bytes([0, 30, 90, 90, 30, 0])] * 2))
        self.cruller("run", EXAMPLES / "blur.cl", "source=in.png", "radius=1", "-oresult=out.png")
        self.shows("uchar3", "out.png", "30,30,60 60,30,30\n30,30,60 60,30,30")
        self.kernel("read_only image2d_t im, sampler_t s, global float *a",
                    "a[i] = read_imagef(im, s, (float2)(i, 0.5f)).x")
        for sampler, expected in ("nearest", "2 4 4\n"), ("linear,clamp", "1 3 2\n"):
            self.assertEqual(self.cruller(f"run k.cl --global 3 im=2,4:2x1:float s={sampler} -p a"),
                             expected)

    def test_printf(self) -> None:
        self.kernel("int n", 'printf("%d squared is %d\\n", n, n * n)')
        self.assertEqual(self.cruller("run k.cl --global 1 n=12"), "12 squared is 144\n")

    def test_mistakes_in_arguments(self) -> None:
        self.kernel("uchar count, global Real *data, local int *scratch", "", "typedef float Real;")
        good = "run k.cl --global 4 data=ones:float scratch=4 "
        self.refuses(good, 2, "also needs count=...\n  k(uchar count, global Real* data")
        self.refuses(good + "cuont=1", 2, "did you mean 'count'?")
        self.refuses(good + "count=256", 2, "256 is not a value of uchar")
        self.refuses(good + "count=1.5", 2, "1.5 is not a value of uchar")
        self.refuses(good + "count=1,2", 2, "2 numbers")
        self.refuses(good + "count=1 count=2", 2, "a second value")
        self.refuses(good + "count=1 -p count", 2, "not a buffer")
        self.refuses(good + "count=1 --local 3", 2, "does not divide")
        self.refuses(good + "count=1 -k kk", 2, "did you mean 'k'?")
        self.refuses("run k.cl --global 4 count=1 scratch=4 data=ones", 2, "or data=ones:float")
        self.refuses("run k.cl --global 4 count=1 scratch=99999 data=0:int", 2, "local memory")
        self.refuses("run fill.cl out=zeros", 2, "--global")
        self.refuses("run fill.cl --global 0 out=zeros", 2, "--global 0")
        self.refuses("run fill.cl --global 65536 --local 65536 out=zeros", 2, "at most")
        self.refuses("run fill.cl --global 4 out=zeroes", 2, "did you mean 'zeros'?")
        self.refuses("run fill.cl --global 4 out=zeros:many", 2, "neither a size")
        self.refuses("run fill.cl --global 4 out=0:99999999999999x99999999", 1, "do not fit")
        self.refuses("run fill.cl --global 4 -o out=flat.png", 1, "WIDTHxHEIGHT")

    def test_mistakes_in_files(self) -> None:
        for name, contents, message in [
                ("odd.raw", bytes(6), "not a whole number of int"),
                ("empty.raw", b"", "holds no data"),
                ("text.npy", b"not an array at all", "not a NumPy array"),
                ("short.npy", npy("<i4", (1 << 40, 1 << 40), bytes(8)), "cut short"),
                ("words.npy", npy("<U1", (2,), bytes(8)), "does not hold integers"),
                ("photo.JPG", bytes(8), "cannot decode"),
                ("titled.csv", b"x,y\n1,2", "titled.csv:1: 'x' is not a value of int"),
                ("gap.csv", b"1,2\r\n1,,2", "gap.csv:2: a number is missing"),
                ("hole.csv", b"#N/A,2\n3,4", "'#N/A' is not a value"),
                ("thousands.csv", b'"1,000",2', "a quoted number holds a comma"),
                ("points.csv", b"1;2,0\n3.000;4", "points.csv:2: the numbers have both"),
                ("half.txt", b"1 2.5", "'2.5' is not a value of int"),
                ("short.png", png([bytes(30)] * 9)[:50], "cannot read the picture")]:
            self.write(name, contents)
            self.refuses(f"run fill.cl out={name}", 1, message)

    def test_a_failed_launch_saves_nothing(self) -> None:
        stray = "run fill.cl --global 1000000 out=zeros:500000 -o out=out.npy -d "
        self.refuses(stray + "skl", 1, "error: fill: ")
        self.refuses(stray + "cpu", 1, "memory that is not its own")
        self.assertEqual(self.files(), {"fill.cl"})

    def test_a_bad_output_is_found_before_any_is_saved(self) -> None:
        start = "run fill.cl --global 4 -o out=first.npy -o out="
        self.refuses(start + "absent/second.npy", 1, "cannot write")
        self.refuses(start + "flat.png", 1, "WIDTHxHEIGHT")
        self.refuses(start + "photo.jpg", 2, "cannot encode")
        self.refuses(start + "fill.cl", 2, "would replace the program")
        self.assertEqual(self.files(), {"fill.cl"})

    def test_a_picture_is_not_a_program(self) -> None:
        self.write("in.png", png([bytes(3)]))
        self.refuses("run in.png", 1, "not a program")


class Exec(CommandCase):
    def test_the_program_sees_only_the_devices(self) -> None:
        lines = self.cruller("exec -d kbl,skl -- clinfo -l").splitlines()
        self.assertEqual(len(lines), 3)
        self.assertEqual(lines[0], "Platform #0: Cruller")

    def test_arguments_and_status_are_the_programs(self) -> None:
        self.assertEqual(self.cruller("exec -d skl printf %s/ -d --help"), "-d/--help/")
        self.execute([CRULLER, "exec", "--", "sh", "-c", "exit 42"], 42)
        self.refuses("exec -d skl -- ./absent", 1, "cannot run './absent'")

    def test_a_failed_launch_is_explained(self) -> None:
        self.write("k.cl", "/*!\n[config]\nname: k\n[test]\nkernel_name: k\n"
                           "arg_out: 0 buffer int[1] 0\n!*/\n"
                           "kernel void k(global int *p) { p[1 << 20] = 1; }")
        tester = PIGLIT / "bin/cl-program-tester"
        child = self.execute([CRULLER, "exec", "-dskl", tester, "k.cl"], 1)
        self.assertRegex(child.stderr, rb"cruller: k: .*argument 'p'")
