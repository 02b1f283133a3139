"""The checks of `fpn doctor`. Each one looks, and changes nothing."""

import os
import resource
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from fpnkit import afl_tools, crash, places, process, system_tools
from fpnkit.confirm import Outcome, confirm
from fpnkit.errors import UserError
from fpnkit.gdb_process import gdb_path
from fpnkit.prefix import find_prefix
from fpnkit.toolchain import find_llvm

SYSCTL = Path("/proc/sys")
WANTED_DISK_GB = 5
WANTED_MAPPINGS = 65530  # Linux's default
WANTED_OPEN_FILES = 1024
SUITE_TOOLS = ("make", "patch")

_USE_AFTER_FREE = """
#include <stdlib.h>
int *volatile kept;
int main(void) {
  kept = calloc(1, sizeof *kept);
  free(kept);
  return *kept;
}
"""


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"  # some suite suffers; compiling and protecting a program does not
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    level: Level
    found: str
    remedy: str = ""


def check_llvm() -> Finding:
    llvm = find_llvm(install=False)
    return Finding(Level.OK, f"{llvm.version} in {llvm.bin_dir.parent}")


def check_protection() -> Finding:
    compiler = find_prefix().cc
    rebuild = f"Mend the other failures first. Then run `{places.setup_command()}` again."
    with tempfile.TemporaryDirectory(prefix="fpn-doctor-") as scratch:
        program = Path(scratch, "program")
        command: process.Argv = [compiler, "-O2", "-xc", "-", "-o", program]
        built = process.run(command, stdin=_USE_AFTER_FREE.encode())
        if not built.ok:
            return Finding(Level.FAILED, f"{compiler} failed: {_last_words(built)}", rebuild)
        ran = process.run([program], cwd=Path(scratch), env={"FPN_OPTIONS": "symbolize=0"})
    report = crash.parse_report(ran.stderr, crash.FPN)
    if report is None or report.kind != crash.USE_AFTER_FREE:
        return Finding(Level.FAILED, f"a use after free gave {_last_words(ran)}", rebuild)
    return Finding(Level.OK, f"{compiler} stops a use after free")


def check_gdb() -> Finding:
    version = process.check([gdb_path(), "--version"]).stdout.partition("\n")[0]
    remedy = (
        "Install a GDB with Python (Debian: gdb, not gdb-minimal), and allow ptrace: "
        "`sysctl kernel.yama.ptrace_scope=1`, or --cap-add=SYS_PTRACE for a container."
    )
    try:
        verdict = confirm(["/bin/sh", "-c", "exit 7"])
    except UserError as error:
        return Finding(Level.FAILED, str(error), remedy)
    if (verdict.outcome, verdict.returncode) != (Outcome.EXITED, 7):
        return Finding(Level.FAILED, verdict.reason, remedy)
    return Finding(Level.OK, f"{version} runs FPN's script")


def check_afl() -> Finding:
    try:
        root = afl_tools.installed()
    except UserError as error:
        return Finding(Level.WARNING, str(error), "Correct FPN_AFL, or unset it.")
    if root:
        return Finding(Level.OK, str(root / afl_tools.FUZZER))
    return Finding(
        Level.WARNING,
        "not found; only campaigns with AFL++ need it",
        "`apt-get install afl++`. Without root, `fpn setup` unpacks Debian's package.",
    )


def check_core_pattern() -> Finding:
    pattern = _sysctl("kernel/core_pattern")
    if pattern.startswith("|"):
        return Finding(
            Level.WARNING,
            f"crashes are piped to {pattern[1:]}, so AFL++ may take them for hangs",
            "While fuzzing: `sysctl kernel.core_pattern=core`.",
        )
    return Finding(Level.OK, pattern or "not readable")


def check_address_space() -> Finding:
    why = "ASan cannot start, and FPN must map its tables piece by piece."
    for limit, flag in ((resource.RLIMIT_AS, "-v"), (resource.RLIMIT_DATA, "-d")):
        if (size := resource.getrlimit(limit)[0]) != resource.RLIM_INFINITY:
            remedy = f"{why} Run `ulimit {flag} unlimited`; bound memory with a cgroup instead."
            return Finding(Level.WARNING, f"ulimit {flag} is {size >> 20} MB", remedy)
    if _sysctl("vm/overcommit_memory") == "2":
        remedy = f"{why} Run `sysctl vm.overcommit_memory=0`."
        return Finding(Level.WARNING, "the kernel refuses to overcommit", remedy)
    return Finding(Level.OK, "no limit")


def check_other_limits() -> Finding:
    mappings = int(_sysctl("vm/max_map_count") or WANTED_MAPPINGS)
    if mappings < WANTED_MAPPINGS:
        remedy = f"For programs with many threads: `sysctl vm.max_map_count={WANTED_MAPPINGS}`."
        return Finding(Level.WARNING, f"only {mappings} mappings", remedy)
    open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if open_files < WANTED_OPEN_FILES:
        remedy = f"For the suites: `ulimit -n {WANTED_OPEN_FILES}`."
        return Finding(Level.WARNING, f"only {open_files} open files", remedy)
    return Finding(Level.OK, f"{mappings} mappings, {open_files} open files")


def check_cache() -> Finding:
    cache = places.cache_dir()
    existing = next(folder for folder in (cache, *cache.parents) if os.path.lexists(folder))
    remedy = "Name another folder with FPN_CACHE."
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        return Finding(Level.FAILED, f"{cache} is not a folder that you can write to", remedy)
    free = shutil.disk_usage(existing).free / 1e9
    found = f"{cache}, {free:.0f} GB free"
    if free < WANTED_DISK_GB:
        return Finding(Level.WARNING, found, f"The suites need {WANTED_DISK_GB} GB. {remedy}")
    return Finding(Level.OK, found)


def check_suite_tools() -> Finding:
    try:
        system_tools.require(SUITE_TOOLS)
    except system_tools.MissingTool as error:
        return Finding(Level.WARNING, str(error), "Install them for the CVEs and benchmarks.")
    return Finding(Level.OK, ", ".join(SUITE_TOOLS))


def check_namespaces() -> Finding:
    if process.can_isolate_network():
        return Finding(Level.OK, "vulnerable programs run without a network")
    return Finding(
        Level.WARNING,
        "user namespaces are forbidden, so vulnerable programs keep their network",
        "Allow `unshare -rn`, or run the CVEs in a container that has no network.",
    )


CHECKS: dict[str, Callable[[], Finding]] = {
    "LLVM": check_llvm,
    "protection": check_protection,
    "GDB": check_gdb,
    "AFL++": check_afl,
    "core_pattern": check_core_pattern,
    "address space": check_address_space,
    "other limits": check_other_limits,
    "cache": check_cache,
    "build tools": check_suite_tools,
    "namespaces": check_namespaces,
}


def examine() -> Iterator[tuple[str, Finding]]:
    """A UserError's message already holds its remedy."""
    for name, check in CHECKS.items():
        try:
            yield name, check()
        except (UserError, OSError) as error:
            yield name, Finding(Level.FAILED, str(error))


def _sysctl(name: str) -> str:
    try:
        return (SYSCTL / name).read_text(errors="replace").strip()
    except OSError:
        return ""


def _last_words(finished: process.Finished) -> str:
    return ": ".join([finished.ending, *finished.stderr.strip().splitlines()[-1:]])
