"""TeraScale's images and printf beside Skylake's, and a binary of LLVM's."""
from scripts import corpus, terascale
from tests.command.case import CommandCase

IMAGES = """
#define X (int)get_global_id(0)
#define Y (int)get_global_id(1)
#define Z (int)get_global_id(2)
#define COPY(shape, whole, sampled) \\
    kernel void copy_##shape(read_only image##shape##_t in, write_only image##shape##_t out, \\
                             sampler_t s) \\
    { write_imagef(out, whole, read_imagef(in, s, sampled) + read_imagef(in, whole)); }
COPY(1d, X, X * 0.13f)
COPY(1d_array, (int2)(X, Y), (float2)(X * 0.13f, Y * 0.7f))
COPY(2d, (int2)(X, Y), (float2)(X * 0.13f, Y * 0.7f))
COPY(2d_array, (int4)(X, Y, Z, 0), (float4)(X * 0.13f, Y * 0.3f, Z * 0.7f, 0))
COPY(3d, (int4)(X, Y, Z, 0), (float4)(X * 0.13f, Y * 0.3f, Z * 0.7f, 0))
kernel void copy_buffer(read_only image1d_buffer_t in, write_only image1d_buffer_t out, sampler_t s)
{
    write_imagef(out, X, read_imagef(in, X).wzyx);
    if (X == 1)
        printf("%d %s %f\\n", get_image_width(in), "wide", 1.5f);
}
"""
SIZES = {"1d": "4", "1d_array": "4x3", "2d": "4x3", "2d_array": "4x3x2", "3d": "4x3x2",
         "buffer": "4"}


class TeraScale(CommandCase):
    def test_every_shape_of_image(self) -> None:
        self.write("images.cl", IMAGES)
        for shape, size in SIZES.items():
            for sampler in ("linear,clamp", "linear,repeat"):
                words = f"run images.cl -k copy_{shape} --global {size} in=iota s={sampler} -p out"
                with self.subTest(words):
                    self.assertEqual(self.cruller(f"{words} -d cedar"),
                                     self.cruller(f"{words} -d skl"))

    def test_llvms_binary_has_no_arguments_to_name(self) -> None:
        program = corpus.Program("fill", self.folder / "fill.cl", [])
        self.output(*terascale.clang_command(program, "cayman", self.folder / "fill.o"))
        self.assertIn("STORE_DWORD", self.cruller("disasm fill.o"))
        self.refuses("run fill.o --global 4 0=zeros", 1, "does not describe its arguments")
