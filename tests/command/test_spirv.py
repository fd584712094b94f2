"""SPIR-V beyond that of the execution tests, and SPIR-V that is wrong."""
import os
import random
import struct
import subprocess

from tests.command.case import CRULLER, CommandCase

# The kernel k(global int *out). Each name after OUT in a body is stored in the next element.
MODULE = """
OpCapability Addresses
OpCapability Kernel
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel {model}
OpEntryPoint Kernel %k "k"
{notes}
OpName %out "out"
%void = OpTypeVoid
%bool = OpTypeBool
%char = OpTypeInt 8 0
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%float = OpTypeFloat 32
%int2 = OpTypeVector %int 2
%int3 = OpTypeVector %int 3
%pair = OpTypeStruct %int %int
%to_int = OpTypePointer CrossWorkgroup %int
%kernel = OpTypeFunction %void %to_int
{numbers}
{types}
%k = OpFunction %void None %kernel
%out = OpFunctionParameter %to_int
%entry = OpLabel
{body}
OpReturn
OpFunctionEnd
{functions}
"""
NUMBERS = "\n".join([f"%n{n} = OpConstant %int {n}" for n in range(12)]
                    + [f"%m{n} = OpConstant %int {2**32 - n}" for n in (1, 3, 7)]
                    + [f"%f{n} = OpConstant %float {n}" for n in (0, 1, 3, 7)])

AGGREGATES = {
    "types": """%row = OpTypeArray %pair %n2
                %nest = OpTypeStruct %char %row %int3
                %zero = OpConstantNull %nest
                %to_nest = OpTypePointer Function %nest
                %to_private = OpTypePointer Function %int
                %swapper = OpTypeFunction %pair %pair""",
    "body": """%memory = OpVariable %to_nest Function %zero
               %start = OpCompositeConstruct %pair %n1 %n2
               OpBranch %loop
               %loop = OpLabel
               %p = OpPhi %pair %start %entry %swapped %loop
               %i = OpPhi %int %n0 %entry %next %loop
               %swapped = OpFunctionCall %pair %swap %p
               %next = OpIAdd %int %i %n1
               %again = OpULessThan %bool %next %n3
               OpBranchConditional %again %loop %done
               %done = OpLabel
               %old = OpLoad %nest %memory
               %new = OpCompositeInsert %nest %swapped %old 1 1
               OpStore %memory %new
               %place = OpAccessChain %to_private %memory %n1 %n1 %n0
               %a = OpLoad %int %place
               %b = OpCompositeExtract %int %p 0
               %c = OpCompositeExtract %int %new 1 0 1
               %d = OpSizeOf %int %memory
               OUT a b c d""",
    "functions": """%swap = OpFunction %pair None %swapper
                    %both = OpFunctionParameter %pair
                    %swap_entry = OpLabel
                    %x = OpCompositeExtract %int %both 0
                    %y = OpCompositeExtract %int %both 1
                    %yx = OpCompositeConstruct %pair %y %x
                    OpReturnValue %yx
                    OpFunctionEnd""",
}

CONSTANTS = {
    "notes": """%group = OpDecorationGroup
                OpDecorate %group CPacked
                OpGroupDecorate %group %link""",
    "types": """%count = OpSpecConstant %int 3
                %flag = OpSpecConstantFalse %bool
                %length = OpSpecConstantOp %int IMul %count %n2
                %chosen = OpSpecConstantOp %int Select %flag %n1 %length
                %table = OpTypeArray %int %length
                %values = OpSpecConstantComposite %table %n0 %n1 %n2 %n3 %chosen %n5
                %to_table = OpTypePointer UniformConstant %table
                %to_constant = OpTypePointer UniformConstant %int
                %stored = OpVariable %to_table UniformConstant %values
                %fifth = OpSpecConstantOp %to_constant InBoundsAccessChain %stored %n4
                OpTypeForwardPointer %to_link UniformConstant
                %link = OpTypeStruct %int %to_constant %to_link
                %to_link = OpTypePointer UniformConstant %link
                %null = OpConstantNull %to_link
                %head_value = OpSpecConstantComposite %link %n9 %fifth %null
                %head = OpVariable %to_link UniformConstant %head_value""",
    "body": """%whole = OpLoad %link %head
               %pointer = OpCompositeExtract %to_constant %whole 1
               %a = OpLoad %int %pointer
               %b = OpSizeOf %int %head
               %c = OpSizeOf %int %stored
               %first = OpBitcast %to_constant %stored
               %d = OpPtrDiff %int %pointer %first
               OUT a b c d""",
}


class Spirv(CommandCase):
    def assemble(self, body: str = "", **parts: str) -> None:
        body, _, names = body.partition("OUT")
        for index, name in enumerate(names.split()):
            body += (f"%at{index} = OpPtrAccessChain %to_int %out %n{index}\n"
                     f"OpStore %at{index} %{name}\n")
        blanks = {"model": "Physical64 OpenCL", "notes": "", "types": "", "functions": ""}
        self.write("k.txt", MODULE.format(body=body, numbers=NUMBERS, **blanks | parts))
        self.output("spirv-as", "--target-env", "spv1.4", "k.txt", "-o", "k.spv")

    def prints(self, expected: str, start: str = "0") -> None:
        size = len(expected.split())
        words = f"run k.spv --global 1 out={start}:{size} -p out".split()
        self.assertEqual(self.output(CRULLER, *words, CRULLER_DEBUG="verify"), expected + "\n")

    def translate(self, source: str, language: str, *options: str) -> None:
        self.write("k.cl", source)
        self.output("clang-15", "-target", "spir64", f"-cl-std={language}", "-O0", *options,
                    "-fno-discard-value-names", "-emit-llvm", "-c", "k.cl")
        self.output("llvm-spirv-15", "k.bc", "-o", "k.spv")

    def test_integer_images_take_their_sign_from_the_format(self) -> None:
        for suffix, element, expected in ("i", "int", -4), ("ui", "uint", 4000000001):
            self.translate(f"""kernel void k(read_only image2d_t a, write_only image2d_t b) {{
                write_image{suffix}(b, 0, read_image{suffix}(a, 0) + get_image_width(a)); }}
                """, "CL1.2")
            words = (f"run k.spv --global 1x1 0={expected - 1}:1x1:{element} "
                     f"1=zeros:1x1:{element} -p 1")
            self.assertEqual(self.cruller(words), f"{expected}\n")
            text = self.output("spirv-dis", "k.spv")
            self.assertIn("Extend", text)
            self.write("k.txt", text.replace("SignExtend", "").replace("ZeroExtend", ""))
            self.output("spirv-as", "--target-env", "spv1.0", "k.txt", "-o", "k.spv")
            self.assertEqual(self.cruller(words), f"{expected}\n")

    def test_linking_with_source(self) -> None:
        self.translate("""int twice(int x);
                          constant int base = 20;
                          int plus_one(int x) { return x + 1; }
                          kernel void k(global int *out) { *out = twice(1); }""", "CL1.2")
        self.write("c.cl", """extern constant int base;
                              int plus_one(int x);
                              int twice(int x) { return 2 * plus_one(base + x); }""")
        self.cruller("compile --link k.spv c.cl -d skl -o both.bin")
        self.assertEqual(self.cruller("run both.bin --global 1 -p out"), "44\n")

    def test_cxx_and_printf(self) -> None:
        self.translate("""template <class T> struct Sum {
                              T total = 0;
                              Sum &operator<<(T x) { total += x; return *this; }
                          };
                          kernel void k(float x) {
                              auto twice = [&] { return (Sum<float>() << x << x).total; };
                              printf("%s %.1f %v2hld\\n", "sum", twice(), (int2)(1, 2));
                          }""", "clc++", "-g")
        self.assertEqual(self.cruller("run k.spv --global 1 x=1.5"), "sum 3.0 1,2\n")

    def test_aggregates_as_values(self) -> None:
        self.assemble(**AGGREGATES)
        self.prints("2 1 0 48")

    def test_constants_and_addresses_in_initialisers(self) -> None:
        self.assemble(**CONSTANTS)
        self.prints("6 20 24 4")

    def test_the_other_byte_order(self) -> None:
        self.assemble("OUT n7")
        count = len(self.read("k.spv")) // 4
        words = struct.unpack(f"<{count}I", self.read("k.spv"))
        self.write("k.spv", struct.pack(f">{count}I", *words))
        self.prints("7")

    def test_remainders_and_wide_results(self) -> None:
        self.assemble("""%x = OpLoad %int %out
                         %a = OpSMod %int %x %n3
                         %b = OpSRem %int %x %n3
                         %c = OpSMod %int %n7 %m3
                         %real = OpConvertSToF %float %x
                         %modulus = OpFMod %float %real %f3
                         %d = OpConvertFToS %int %modulus
                         %sum = OpIAddCarry %pair %x %n9
                         %e = OpCompositeExtract %int %sum 1
                         %difference = OpISubBorrow %pair %n1 %x
                         %f = OpCompositeExtract %int %difference 1
                         %unsigned = OpUMulExtended %pair %x %n3
                         %g = OpCompositeExtract %int %unsigned 1
                         %signed = OpSMulExtended %pair %x %n3
                         %h = OpCompositeExtract %int %signed 1
                         OUT a b c d e f g h""")
        self.prints("2 -1 -2 2 1 1 2 -1", "-7")

    def test_comparisons_with_and_without_a_nan(self) -> None:
        relations = "Equal NotEqual LessThan GreaterThan LessThanEqual GreaterThanEqual".split()
        tests = [order + relation for order in ("Ord", "Unord") for relation in relations]
        self.assemble("%bits = OpLoad %int %out\n%x = OpBitcast %float %bits\n"
                      + "".join(f"%is{test} = OpF{test} %bool %x %f1\n"
                                f"%{test} = OpSelect %int %is{test} %n1 %n0\n" for test in tests)
                      + "OUT " + " ".join(tests))
        self.prints("0 0 0 0 0 0 1 1 1 1 1 1", "-1")
        self.prints("0 1 1 0 1 0 0 1 1 0 1 0", "0")
        self.prints("1 0 0 0 1 1 1 0 0 0 1 1", "0x3f800000")

    def test_a_wide_switch_whose_blocks_come_before_their_dominator(self) -> None:
        cases = range(1, 10)
        self.assemble("OpBranch %choose\n"
                      + "".join(f"%case{n} = OpLabel\n%r{n} = OpIAdd %int %x %n{n}\n"
                                "OpBranch %done\n" for n in cases)
                      + "%choose = OpLabel\n%x = OpLoad %int %out\n%wide = OpSConvert %long %x\n"
                      + "OpSwitch %wide %done"
                      + "".join(f" {(n - 3) * 10 % 2**64} %case{n}" for n in cases)
                      + "\n%done = OpLabel\n%r = OpPhi %int %m1 %choose"
                      + "".join(f" %r{n} %case{n}" for n in cases) + "\nOUT r")
        for start, expected in ("-20", "-19"), ("0", "3"), ("60", "69"), ("35", "-1"):
            self.prints(expected, start)

    def test_errors_name_the_line_of_source(self) -> None:
        self.assemble("OpLine %file 12 3\n%a = OpIAdd %int %n1 %f1",
                      notes='%file = OpString "original.cl"')
        self.refuses("compile k.spv -d skl", 1, "original.cl:12: error")

    def test_refusals(self) -> None:
        for parts, message in (
                ({"model": "Physical32 OpenCL"}, "needs the addressing model Physical64"),
                ({"model": "Logical GLSL450"}, "shaders"),
                ({"types": "%odd = OpTypeInt 24 0"}, "numbers of 24 bits"),
                ({"types": "%pipe = OpTypePipe ReadOnly"}, "pipes"),
                ({"body": "%a = OpIAdd %int %a %n1"}, "has no value here"),
                ({"body": "%a = OpIAdd %long %n1 %n1"}, "another result type"),
                ({"body": "%a = OpExtInst %int %std sin %n1"}, "no function 'sin'"),
                ({"body": "%a = OpFunctionCall %void %k %out"}, "recurs"),
                ({"types": "%a = OpSpecConstantOp %int Not %a", "body": "OUT a"}, "nest")):
            self.assemble(**parts)
            self.refuses("compile k.spv -d skl", 1, message)

    def test_a_damaged_module_is_compiled_or_refused(self) -> None:
        chance = random.Random(1)
        for parts in AGGREGATES, CONSTANTS:
            self.assemble(**parts)
            sound = self.read("k.spv")
            for _ in range(150):
                damaged = bytearray(sound)
                damaged[2 * chance.randrange(2, len(sound) // 2)] = chance.randrange(80)
                self.write("k.spv", bytes(damaged[:chance.choice([len(sound)] * 9 + [300])]))
                child = subprocess.run([CRULLER, "compile", "k.spv", "-d", "skl"], cwd=self.folder,
                                       capture_output=True, timeout=60,
                                       env=dict(os.environ, CRULLER_DEBUG="verify"))
                self.assertIn(child.returncode, (0, 1), damaged.hex())
                self.assertNotIn(b"internal", child.stderr, damaged.hex())
