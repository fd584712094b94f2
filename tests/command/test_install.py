"""An installation and the Debian package, used as their users would."""
from pathlib import Path

from tests.command.case import EXAMPLES, CommandCase
from tests.drivers.programs import BUILD

MOST_BYTES = 8_000_000


class Install(CommandCase):
    def check_use(self, prefix: Path) -> None:
        cruller = prefix / "bin/cruller"
        self.assertEqual(self.output(cruller, "run", "fill.cl", "--global", "2", "-pout"), "7 7\n")
        self.assertIn("Cruller", self.output(cruller, "exec", "-dskl", "--", "clinfo", "-l"))
        self.assertIn(str(prefix), self.output(cruller, "exec", "printenv", "OCL_ICD_VENDORS"))

        self.output("cmake", "-S", EXAMPLES / "library", "-B", "example", "-G", "Ninja",
                    f"-DCMAKE_PREFIX_PATH={prefix}")
        self.output("cmake", "--build", "example")
        self.assertRegex(self.output("example/compile"), r"bytes for skl\nscale: \d+ instructions")

        library, = prefix.rglob("libcruller.so")
        self.output("sh", "-c", 'eval cc \\"\\$0\\" "$(pkg-config --cflags --libs cruller)"',
                    EXAMPLES / "library/compile.c",
                    PKG_CONFIG_PATH=str(library.parent / "pkgconfig"))
        self.assertEqual(self.output("./a.out", LD_LIBRARY_PATH=str(library.parent)),
                         self.output("example/compile"))

        files = [path for path in prefix.rglob("*") if path.is_file() and not path.is_symlink()]
        self.assertLess(sum(path.stat().st_size for path in files), MOST_BYTES)
        needs = self.output("readelf", "-d", cruller, *library.parent.glob("*.so"))
        self.assertNotRegex(needs, r"LLVM|stdc\+\+|PATH.*\[/")
        self.assertRegex(self.output("nm", "-Dj", "--defined-only", library), r"^(cruller_\w+\n)+$")
        driver = library.with_name("libcruller-icd.so")
        self.assertRegex(self.output("nm", "-Dj", "--defined-only", driver), r"^(cl[A-Z]\w+\n)+$")
        self.assertTrue((prefix / "share/man/man1/cruller.1").exists())
        self.assertTrue((prefix / "share/bash-completion/completions/cruller").exists())

    def test_any_prefix_and_a_move(self) -> None:
        first = self.folder / "first"
        self.output("cmake", "--install", BUILD, "--strip", "--prefix", first)
        self.assertIn("Cruller", self.output("clinfo", "-l", CRULLER_DEVICES="skl",
                                             OCL_ICD_VENDORS=str(first / "etc/OpenCL/vendors")))
        self.check_use(first.rename(self.folder / "moved"))

    def test_package(self) -> None:
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        package, = self.folder.glob("cruller_*.deb")
        self.assertIn("libelf1", self.output("dpkg-deb", "--field", package, "Depends"))
        self.output("dpkg-deb", "--extract", package, "root")
        driver = self.read("root/etc/OpenCL/vendors/cruller.icd").decode().strip()
        self.assertRegex(driver, "^/usr/lib/")
        self.assertIn("root" + driver, self.files())
        self.check_use(self.folder / "root/usr")
