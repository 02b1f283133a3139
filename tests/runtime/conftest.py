"""Building and running programs under FPN."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from fpnkit import crash

VERIFY = ("-Xclang", "-mllvm", "-Xclang", "-fpn-verify")


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def kind(self):
        """What FPN's own report names, or None."""
        found = re.search(r"^==\d+==ERROR: FPNSanitizer: (\S+) on address", self.stderr, re.M)
        return found and found[1]

    @property
    def prevented(self):
        return self.status == 86 and "AUDIT: FPNSanitizer: prevented" in self.stderr

    @property
    def stats(self):
        return crash.parse_stats(self.stderr)


@dataclass
class Program:
    path: Path

    def run(self, *arguments, options="symbolize=0", env=None, wrapper=()):
        finished = subprocess.run(
            [*wrapper, self.path, *map(str, arguments)],
            env={**os.environ, "FPN_OPTIONS": options, **(env or {})},
            cwd=self.path.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
        )
        return Outcome(finished.returncode, finished.stdout, finished.stderr)


@pytest.fixture
def compile_with(prefix, tmp_path):
    """Runs a driver in the test's folder, and returns how it ended."""

    def run(*arguments, cxx=False):
        command = [prefix.cxx if cxx else prefix.cc, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture
def build(compile_with, tmp_path):
    """Builds a file, or a text, with the flags of its `// flags:` line and those given."""

    def run(source, *flags, name="program", suffix=".c"):
        if isinstance(source, str):
            (tmp_path / f"{name}{suffix}").write_text(source)
            source = tmp_path / f"{name}{suffix}"
        own = re.search(r"^// flags: (.*)", source.read_text(), re.M)
        verify = () if {"--fpn-mode=off", "--fpn-mode=heap"} & set(flags) else VERIFY
        words = [source, *flags, *(own[1].split() if own else ()), *verify, "-o", name]
        finished = compile_with(*words, cxx=source.suffix == ".cpp")
        assert finished.returncode == 0, finished.stderr
        return Program(tmp_path / name)

    return run
