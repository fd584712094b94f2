"""Runs hashcat and darktable from a cold start on any OpenCL platform, and checks their results.
The tests and the benchmark share it."""
import hashlib
import math
import os
import re
import struct
import subprocess
import time
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HASH_MODES = {0: "md5", 100: "sha1", 600: "blake2b", 1400: "sha256", 1700: "sha512",
              17400: "sha3_256"}
PASSWORD, MASK = "cruller", "crul?l?l?l"

WIDTH, HEIGHT = 600, 400
# A module of darktable, its title in the log, the version of its parameters, and their bytes.
EDITS = [
    ("exposure", "exposure", 6, struct.pack("i4fi", 0, 0, 0.3, 50, -4, 0)),
    ("sharpen", "sharpen", 1, struct.pack("3f", 2, 0.5, 0.5)),
    ("bilat", "local contrast", 3, struct.pack("i4f", 1, 0.5, 0.5, 0.25, 0.5)),
    ("velvia", "velvia", 2, struct.pack("2f", 25, 1)),
]
TOLERANCE = 0.001  # between darktable's kernels and its host code, where white is 1
BORDER = 8  # in which the two sharpen differently


class WrongResult(AssertionError):
    pass


@dataclass(frozen=True)
class Outcome:
    output: str
    seconds: float  # until the result appeared
    cpu_seconds: float  # of the whole process


def require(condition: object, complaint: str, output: str) -> None:
    if not condition:
        raise WrongResult(f"{complaint}:\n{output[-4000:]}")


def run_until(result: str, command: Sequence[str], vendors: Path, folder: Path) -> Outcome:
    """The command must succeed and print `result`. Every cache is in the folder, or is off."""
    environment = dict(os.environ, OCL_ICD_VENDORS=str(vendors), CRULLER_DEVICES="cpu",
                       CRULLER_REPORT="1", POCL_KERNEL_CACHE="0", XDG_CACHE_HOME=str(folder),
                       XDG_DATA_HOME=str(folder), XDG_CONFIG_HOME=str(folder))
    start, before = time.monotonic(), os.times()
    with subprocess.Popen(["stdbuf", "-oL", *command], cwd=folder, env=environment, text=True,
                          errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as child:
        lines = [(line, time.monotonic() - start) for line in child.stdout or []]
    after = os.times()
    output = "".join(line for line, _ in lines)
    times = [seconds for line, seconds in lines if result in line]
    require(child.returncode == 0, f"{command[0]} exits with {child.returncode}", output)
    require(times, f"{command[0]} does not print '{result}'", output)
    return Outcome(output, times[0], after.children_user + after.children_system
                   - before.children_user - before.children_system)


def hashcat(vendors: Path, folder: Path, mode: int = 0) -> Outcome:
    """Finds a known password from its hash. hashcat has no way to do that but OpenCL."""
    digest = hashlib.new(HASH_MODES[mode], PASSWORD.encode()).hexdigest()
    (folder / "hash").write_text(("$BLAKE2$" if mode == 600 else "") + digest + "\n")
    command = f"hashcat -m {mode} -a 3 -D 1 -O --potfile-disable hash {MASK}"
    return run_until(f"{digest}:{PASSWORD}", command.split(), vendors, folder)


def write_picture(path: Path) -> None:
    pixels = array("f", (0.3 + 0.15 * math.sin(x / (9 + 7 * channel)) * math.cos(y / 13)
                         + 0.1 * ((x // 50 + y // 50 + channel) % 2)
                         for y in range(HEIGHT) for x in range(WIDTH) for channel in range(3)))
    path.write_bytes(f"PF\n{WIDTH} {HEIGHT}\n-1.0\n".encode() + pixels.tobytes())


def read_inside_border(path: Path) -> list[float]:
    samples = array("f", path.read_bytes()[-WIDTH * HEIGHT * 3 * 4:])
    return [sample for y in range(BORDER, HEIGHT - BORDER)
            for sample in samples[(y * WIDTH + BORDER) * 3:((y + 1) * WIDTH - BORDER) * 3]]


def write_edits(path: Path) -> None:
    steps = "".join(f'<rdf:li darktable:num="{number}" darktable:operation="{name}" '
                    f'darktable:enabled="1" darktable:modversion="{version}" '
                    f'darktable:params="{parameters.hex()}" darktable:multi_name="" '
                    'darktable:multi_priority="0"/>'
                    for number, (name, _, version, parameters) in enumerate(EDITS))
    path.write_text(f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
 darktable:auto_presets_applied="1" darktable:iop_order_version="2"
 darktable:history_end="{len(EDITS)}">
<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>""")


def darktable(vendors: Path, folder: Path) -> Outcome:
    """Edits a picture twice. darktable turns off a CPU device when it first meets it, so the first
    run builds nothing and gives the host's answer."""
    def export(name: str, *settings: str) -> Outcome:
        command = (f"darktable-cli in.pfm edits.xmp {name} --core --configdir config "
                   "--cachedir cache -d opencl -d perf").split()
        command += [word for setting in settings for word in ("--conf", setting)]
        return run_until("exported to", command, vendors, folder)

    write_picture(folder / "in.pfm")
    write_edits(folder / "edits.xmp")
    host = export("host.pfm", "opencl=TRUE").output
    keys = re.findall(r"^cldevice_v4_[^=]*", (folder / "config/darktablerc").read_text(), re.M)
    require(keys and "on GPU" not in host, "the first run did not turn a device off", host)
    # The eighth field enables the device, and the ninth stands in for darktable's speed test.
    outcome = export("device.pfm", "opencl=TRUE", f"{min(keys)}=0 250 0 16 16 128 0 0 0.001 0")
    for _, title, _, _ in EDITS:
        require(f"`{title}' on GPU" in outcome.output, f"{title} ran on the host", outcome.output)
    errors = [abs(a - b) for a, b in zip(read_inside_border(folder / "host.pfm"),
                                         read_inside_border(folder / "device.pfm"))]
    require(all(error <= TOLERANCE for error in errors), f"pixels differ by {max(errors)}", "")
    return outcome
