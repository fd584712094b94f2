"""Intel's tools, and a reader of zebins that shares nothing with Cruller's."""
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from scripts.corpus import Program


@dataclass(frozen=True)
class Device:
    ocloc: str
    iga: str
    driver: str  # what the driver pretends to have, with no GPU
    layout: str = "default"


DEVICES = {
    "hsw": Device("", "7p5", ""),  # only iga64 knows it
    "bdw": Device("bdw", "8", "bdw"),
    "skl": Device("skl", "9", "skl"),
    "kbl": Device("kbl", "9", "kbl"),
    "apl": Device("apl", "9", "bxt"),
    "glk": Device("glk", "9", "glk"),
    "icllp": Device("icllp", "11", "icllp"),
    "tgllp": Device("tgllp", "12p1", "tgllp"),
    "dg2": Device("dg2-g10", "12p71", "dg2", "2x4x16"),
    "pvc": Device("pvc", "12p72", "pvc", "2x4x16"),
}


@dataclass(frozen=True)
class Kernel:
    name: str
    code: bytes  # the kernel's symbol, which holds its callees too
    lanes: int
    scratch_bytes: int
    arguments: dict[int, dict[str, str]]  # the fields of each that the payload has


def ocloc_command(program: Program, device: str, output: Path) -> list[str]:
    options = " ".join(f'"{word}"' if " " in word else word for word in program.options)
    return ["ocloc", "compile", "-q", "-file", str(program.source), "-options", options,
            "-device", DEVICES[device].ocloc, "--format", "zebin", "-output_no_suffix",
            "-out_dir", str(output.parent), "-output", output.name]


def driver_environment(device: str) -> dict[str, str]:
    """Has Intel's driver pretend to have the device. It writes files in the current folder."""
    return {"OCL_ICD_VENDORS": "intel.icd", "NEOReadDebugKeys": "1",
            "SetCommandStreamReceiver": "1", "ProductFamilyOverride": DEVICES[device].driver,
            "HardwareInfoOverride": DEVICES[device].layout}


def read_arguments(entry: str) -> dict[int, dict[str, str]]:
    items = (dict(re.findall(r"(\w+): +(\S+)", item)) for item in entry.split("- "))
    return {int(fields["arg_index"]): fields for fields in items
            if fields.get("arg_type") in ("arg_bypointer", "arg_byvalue")}


def read_kernels(binary: Path) -> list[Kernel]:
    elf = binary.read_bytes()
    table, entry_size, count, names_index = struct.unpack_from("<Q10xHHH", elf, 0x28)
    headers = [struct.unpack_from("<I20xQQI", elf, table + i * entry_size) for i in range(count)]
    contents = [elf[offset:offset + size] for _, offset, size, _ in headers]

    def string(section: int, offset: int) -> str:
        return contents[section][offset:contents[section].index(0, offset)].decode()

    index = {string(names_index, header[0]): i for i, header in enumerate(headers)}
    info = contents[index[".ze_info"]].decode()
    listed = re.search(r"^kernels:.*?(?=^\w|\Z)", info, re.M | re.S)
    entries = re.split(r"^ {0,2}- name: *", listed[0] if listed else "", flags=re.M)[1:]
    symbols = index[".symtab"]
    code = {string(headers[symbols][3], name): contents[section][value:value + size]
            for name, section, value, size in struct.iter_unpack("<I2xHQQ", contents[symbols])
            if section < count}
    kernels = []
    for entry in entries:
        name = entry.split()[0].strip("'\"")
        if name != "Intel_Symbol_Table_Void_Program":
            lanes = re.findall(r"simd_size: *(\d+)", entry)[0]
            # IGC keeps some kernels' private arrays in a global buffer instead.
            scratch = re.findall(r"type: *(?:scratch|global)\s+usage: *\w+\s+size: *(\d+)", entry)
            kernels.append(Kernel(name, code[name], int(lanes), sum(map(int, scratch)),
                                  read_arguments(entry)))
    return kernels


def with_truth_tables(listing: str) -> str:
    """Cruller prints the rarer functions of bfn as numbers, and iga64 as expressions."""
    def table(formula: "re.Match[str]") -> str:
        return f"bfn.0x{eval(formula[1], {'s0': 0xAA, 's1': 0xCC, 's2': 0xF0}) & 0xFF:02X} "
    return re.sub(r"bfn\.((?:s[012]|[()~&|^])+) ", table, listing)


def instructions(listing: str) -> list[str]:
    """The instructions of a listing, without labels, comments or alignment."""
    listing = with_truth_tables(listing)
    lines = (" ".join(line.split("//")[0].split()) for line in listing.splitlines())
    return [line for line in lines if line and not line.endswith(":")]


def iga_listing(kernel: Kernel, device: str) -> str:
    with tempfile.NamedTemporaryFile(suffix=".krn") as file:
        file.write(kernel.code)
        file.flush()
        return subprocess.run(["iga64", "-d", f"-p={DEVICES[device].iga}", file.name],
                              check=True, capture_output=True, text=True).stdout
