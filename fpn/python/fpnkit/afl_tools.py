"""Finding AFL++, or getting it without root."""

import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from fpnkit import files, places, process
from fpnkit.errors import UserError
from fpnkit.sources import debian

DEBIAN_SUITE = "bookworm"
# The fuzzer and the objects linked into targets must come from one release.
FUZZER = "bin/afl-fuzz"
LINKED = ("lib/afl/libAFLDriver.a", "lib/afl/afl-compiler-rt.o")


def installed() -> Path | None:
    """The root of an installation: FPN_AFL, the one on PATH, or Debian's in the user's cache."""
    if named := os.environ.get("FPN_AFL"):
        if not _is_complete(Path(named)):
            raise UserError(f"FPN_AFL={named} must hold {', '.join((FUZZER, *LINKED))}")
        return Path(named).absolute()
    on_path = shutil.which("afl-fuzz")
    if on_path and _is_complete(root := Path(on_path).resolve().parent.parent):
        return root
    return _cached() / "usr" if _cached().is_dir() else None


@functools.cache
def find() -> Path:
    """Unpacks Debian's if none is installed."""
    if root := installed():
        return root
    with files.locked(_cached().with_suffix(".lock")):
        if not _cached().is_dir():
            _install(_cached())
    return _cached() / "usr"


def _cached() -> Path:
    return places.cache_dir() / f"afl-{DEBIAN_SUITE}"


def _is_complete(root: Path) -> bool:
    return all((root / part).is_file() for part in (FUZZER, *LINKED))


def _install(folder: Path) -> None:
    print(f"Unpacking Debian's AFL++ into {folder}", file=sys.stderr, flush=True)
    remedy = "Install AFL++ and set FPN_AFL to its prefix, or use --engine libfuzzer."
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as scratch:
        tree = Path(scratch) / "tree"
        try:
            debian.unpack_binaries(["afl++", "libpython3.11"], DEBIAN_SUITE, tree)
        except UserError as error:
            raise UserError(f"cannot get AFL++: {error}\n{remedy}") from None
        # afl-fuzz is linked with this Python, for mutators that are not used here.
        for library in tree.glob("usr/lib/*/libpython3.11.so.1.0"):
            library.replace(tree / "usr/lib/afl" / library.name)
        usage = process.run([tree / "usr/bin/afl-fuzz", "-h"], env=library_path(tree / "usr"))
        if "afl-fuzz++" not in usage.stdout:
            raise UserError(f"Debian's AFL++ does not run here: {usage.stderr.strip()}\n{remedy}")
        tree.replace(folder)


def library_path(root: Path) -> dict[str, str]:
    folders = [os.environ.get("LD_LIBRARY_PATH"), str(root / "lib/afl")]
    return {"LD_LIBRARY_PATH": ":".join(filter(None, folders))}
