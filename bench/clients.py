"""Times hashcat and darktable from a cold start to their first result, beside other platforms.

    python3 -m bench.clients --peer pocl=/etc/OpenCL/vendors/pocl.icd
"""
import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.clients.applications import Outcome, WrongResult, darktable, hashcat

CLIENTS: dict[str, Callable[[Path, Path], Outcome]] = {"hashcat": hashcat, "darktable": darktable}


def measure(client: str, vendors: Path) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        return CLIENTS[client](vendors.resolve(), Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=[""], help="parts of the clients' names")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=VENDORS",
                        help="a platform, by its .icd file or a folder with only that")
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()

    print(f"{'':22}{'first result, s':>16}{'CPU time, s':>14}")
    for client in (each for each in CLIENTS if any(part in each for part in args.names)):
        ours = measure(client, args.build / "icd")
        print(f"{client:12}{'Cruller':10}{ours.seconds:16.2f}{ours.cpu_seconds:14.2f}", flush=True)
        for name, _, vendors in (peer.partition("=") for peer in args.peer):
            peer = measure(client, Path(vendors))
            print(f"{client:12}{name:10}{peer.seconds:16.2f}{peer.cpu_seconds:14.2f}"
                  f"    {peer.seconds / ours.seconds:.1f}x and "
                  f"{peer.cpu_seconds / ours.cpu_seconds:.1f}x Cruller's", flush=True)


if __name__ == "__main__":
    try:
        main()
    except WrongResult as error:
        sys.exit(str(error))
