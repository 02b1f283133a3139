"""Find or install LLVM 18, and build the pass, the runtime and the compiler drivers.

It also gets AFL++. Only campaigns need that, so a failure there is a warning.
A second run rebuilds only what changed, and keeps to the same LLVM unless FPN_LLVM names another.

Example:
  fpn setup
  FPN_LLVM=/usr/lib/llvm-18 fpn setup
"""

import argparse
import sys

from fpnkit import afl_tools, files, places
from fpnkit.errors import EXIT_OK, UserError
from fpnkit.native import build_native
from fpnkit.prefix import Prefix, default_prefix
from fpnkit.toolchain import Llvm, find_llvm, remember


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quiet", action="store_true", help="omit the closing summary")
    parser.add_argument("--no-afl", action="store_true", help="leave AFL++ to the first campaign")


def run(args: argparse.Namespace) -> int:
    llvm = find_llvm()
    prefix = default_prefix()
    with files.locked(prefix.root / "setup.lock"):
        build_native(llvm, places.data_root() / "fpn", prefix.root)
        _write_cmake_toolchain(llvm, prefix)
        remember(llvm)
    if not args.no_afl:
        try:
            afl_tools.find()
        except UserError as error:
            print(f"fpn: warning: {error}", file=sys.stderr)
    if not args.quiet:
        print(f"LLVM {llvm.version}: {llvm.bin_dir.parent}")
        print(f"Ready: {prefix.cc} and {prefix.cxx}")
    return EXIT_OK


def _write_cmake_toolchain(llvm: Llvm, prefix: Prefix) -> None:
    template = (places.data_root() / "fpn/cmake/toolchain.cmake.in").read_text(encoding="utf-8")
    text = template.replace("@LLVM_BIN@", str(llvm.bin_dir))
    files.write_if_changed(prefix.cmake_toolchain, text)
