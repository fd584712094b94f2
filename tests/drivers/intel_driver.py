"""Has Intel's own driver load a binary and enqueue each of its kernels.

    python3 -m tests.drivers.intel_driver DEVICE BINARY [ARCHIVE]

With no GPU the driver writes its commands to a file, and nothing is computed. An archive that
holds the binary is loaded in its place.
"""
import os
import sys
import tempfile
from ctypes import (CDLL, Array, byref, c_char, c_char_p, c_int, c_size_t, c_uint, c_uint64,
                    c_void_p, create_string_buffer, sizeof)
from pathlib import Path

from scripts import intel

DEVICE_TYPE_GPU, MEM_READ_WRITE, RGBA, FLOAT = 4, 1, 0x10B5, 0x10DE
ADDRESS_CLAMP, FILTER_NEAREST, PROGRAM_BUILD_LOG = 0x1132, 0x1140, 0x1183
KERNEL_NUM_ARGS, KERNEL_COMPILE_WORK_GROUP_SIZE, DEVICE_IMAGE_SUPPORT = 0x1191, 0x11B1, 0x1016
IMAGE_TYPES = {"image_2d": 0x10F1, "image_3d": 0x10F2, "image_2d_array": 0x10F3,
               "image_1d": 0x10F4, "image_1d_array": 0x10F5}


class Driver:
    def __init__(self) -> None:
        self.library = CDLL("libOpenCL.so.1")
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_GPU), 1, byref(self.device),
                  None)
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c_uint64(0))
        self.buffer = self.create("clCreateBuffer", self.context, c_uint64(MEM_READ_WRITE),
                                  c_size_t(4096), None)

    def call(self, name: str, *args: object) -> None:
        if error := getattr(self.library, name)(*args):
            sys.exit(f"{name} fails with {error}")

    def create(self, name: str, *args: object) -> c_void_p:
        function, error = getattr(self.library, name), c_int()
        function.restype = c_void_p
        return c_void_p(function(*args, byref(error)) or sys.exit(f"{name} fails with {error}"))

    def query(self, name: str, *args: object) -> Array[c_char]:
        value = create_string_buffer(4096)
        self.call(name, *args, c_size_t(len(value)), value, None)
        return value

    def argument(self, fields: dict[str, str]) -> tuple[int, object]:
        """The size and address of something that suits the argument."""
        space, handle = fields.get("addrspace"), self.buffer
        if space == "image":
            description = (c_size_t * 9)(IMAGE_TYPES[fields["image_type"]], 4, 4, 4, 4)
            handle = self.create("clCreateImage", self.context, c_uint64(MEM_READ_WRITE),
                                 (c_uint * 2)(RGBA, FLOAT), description, None)
        elif space == "sampler":
            handle = self.create("clCreateSampler", self.context, 0, ADDRESS_CLAMP, FILTER_NEAREST)
        elif space == "local":
            return 64, None
        elif space is None:
            return 2048, bytes(2048)  # the driver takes what it needs
        return sizeof(handle), byref(handle)

    def enqueue(self, program: c_void_p, described: intel.Kernel) -> None:
        kernel = self.create("clCreateKernel", program, described.name.encode())
        count = c_uint.from_buffer(self.query("clGetKernelInfo", kernel, KERNEL_NUM_ARGS)).value
        for index in range(count):
            size, value = self.argument(described.arguments.get(index, {}))
            self.call("clSetKernelArg", kernel, index, c_size_t(size), value)
        required = (c_size_t * 3).from_buffer(self.query(
            "clGetKernelWorkGroupInfo", kernel, self.device, KERNEL_COMPILE_WORK_GROUP_SIZE))
        group = required if required[0] else (c_size_t * 3)(32, 2, 1)
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, 3, None, group, group,
                  0, None, None)

    def run(self, binary: bytes, kernels: list[intel.Kernel]) -> None:
        program = self.create("clCreateProgramWithBinary", self.context, 1, byref(self.device),
                              byref(c_size_t(len(binary))), byref(c_char_p(binary)), None)
        if self.library.clBuildProgram(program, 0, None, None, None, None):
            log = self.query("clGetProgramBuildInfo", program, self.device, PROGRAM_BUILD_LOG)
            sys.exit(f"clBuildProgram fails: {log.value.decode()}")
        has_images = any(self.query("clGetDeviceInfo", self.device, DEVICE_IMAGE_SUPPORT).raw)
        for kernel in kernels:
            spaces = {fields.get("addrspace") for fields in kernel.arguments.values()}
            if has_images or not spaces & {"image", "sampler"}:
                self.enqueue(program, kernel)
        self.call("clFlush", self.queue)


def main() -> None:
    binary = Path(sys.argv[2]).resolve()
    loaded = Path(sys.argv[-1]).read_bytes()
    os.environ.update(intel.driver_environment(sys.argv[1]))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Driver().run(loaded, intel.read_kernels(binary))


if __name__ == "__main__":
    main()
