"""FPN installed by pip, and used outside the checkout.

The quick tests borrow the checkout's dependencies and native build. The slow ones borrow nothing.
"""

import os
import shutil
import sys
import sysconfig
import venv
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from fpnkit import crash, places, process

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
JULIET_CASE = "CWE416_Use_After_Free__malloc_free_char_01"


@dataclass
class Installed:
    """A virtual environment, and a user whose folder holds nothing of FPN's."""

    home: Path
    llvm: Path
    name: str = "an env"

    @property
    def root(self):
        return self.home / self.name

    def install(self, *arguments):
        venv.create(self.root, symlinks=True)
        python = self.root / "bin/python"
        process.check([*PIP, "--python", python, "install", "--no-compile", *arguments])

    def run(self, *command):
        environment = {
            "PATH": f"{self.root / 'bin'}:{os.environ['PATH']}",
            "FPN_CACHE": str(self.home / "cache"),
            "FPN_LLVM": str(self.llvm),
            "FPN_PREFIX": "",
            "FPN_RESULTS": "",
        }
        return process.run(command, cwd=self.home, env=environment, timeout=1800)

    def check(self, *command):
        finished = self.run(*command)
        assert finished.ok, finished.stdout + finished.stderr
        return finished.stdout

    def assert_protects(self):
        project = Path(__file__).with_name("project")
        self.check("fpn-cc", "-O2", "-c", project / "store.c")
        self.check("fpn-c++", "-O2", project / "main.cpp", "store.o", "-o", "app")
        assert crash.parse_report(self.run("./app", "late").stderr, crash.FPN).is_temporal
        assert "FPN confirmed" in self.check("fpn", "confirm", "--", "./app", "late")

    def assert_runs_juliet(self):
        selection = ["--suite", "builtin", "--filter", JULIET_CASE, "--level", "O2"]
        assert "2 passed, 0 failed" in self.check("fpn", "juliet", *selection)
        self.check("fpn", "report")
        assert JULIET_CASE in (self.home / "reports/out/report.html").read_text()


def tracked(repository, *folders):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *folders]
    names = process.check(listing, cwd=repository).stdout.split("\0")
    return [name for name in names if (repository / name).is_file()]


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    process.check([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, repository])
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_and_all_data(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        held = {(Path(name).name, archive.read(name)) for name in archive.namelist()}
    names = tracked(repository, "fpn", "gdb", "juliet", "cves", "fuzz", "corpus", "bench")
    left_out = [n for n in names if (Path(n).name, (repository / n).read_bytes()) not in held]
    assert {Path(name).parent for name in left_out} == {Path("fpn/python")}  # they build it


def test_an_installed_wheel_works_outside_the_checkout(wheel, llvm, prefix, tmp_path):
    user = Installed(tmp_path, llvm.bin_dir)
    user.install("--no-deps", "--no-index", wheel)
    (packages,) = user.root.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert user.check("fpn", "path", "gdb") == f"{packages / 'fpn-gdb.py'}\n"

    # The launcher and the Python side must agree on where set-up builds.
    early, also_early = user.run("fpn-cc", "--version"), user.run("fpn", "path", "bin")
    assert (early.returncode, also_early.returncode) == (2, 2)
    assert early.stderr.endswith("Run `fpn setup`.\n")
    assert early.stderr.partition("error:")[2] == also_early.stderr.partition("error:")[2]
    built = Path(early.stderr.partition("error: ")[2].partition("/bin/fpn-cc is")[0])
    for folder in ("bin", "include", "lib"):
        shutil.copytree(prefix.root / folder, built / folder, symlinks=True)

    user.assert_protects()
    user.assert_runs_juliet()
    assert "CVE-2021-44964" in user.check("fpn", "cve", "list")


@pytest.mark.slow
def test_each_way_to_install_gives_the_whole_tool(repository, llvm, tmp_path):
    source = tmp_path / "source"
    for name in tracked(repository):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(repository / name, source / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "A copy"]):
        process.check([*git, *step], cwd=source)
    process.check([*PIP, "wheel", "--no-deps", "-w", tmp_path, source])
    ways = {
        "git": f"git+{source.as_uri()}",
        "folder": source,
        "wheel": next(tmp_path.glob("*.whl")),
    }
    users = [Installed(tmp_path, llvm.bin_dir, name) for name in ways]
    for user, requirement in zip(users, ways.values(), strict=True):
        user.install(requirement)
    shutil.rmtree(source)

    # The three are one release, and so share one native build.
    first = users[0]
    first.check("fpn", "setup")
    for user in users:
        user.assert_protects()
    assert "afl-fuzz" in first.check("fpn", "doctor")
    first.assert_runs_juliet()
    (places.cache_dir() / "sources").mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache/sources").symlink_to(places.cache_dir() / "sources")
    assert "0x8000" in first.check("fpn", "cve", "run", "CVE-2021-44964")
    campaign = ["heap-model", "--runs", "200"]
    assert "1 passed, 0 failed" in first.check("fpn", "fuzz", "run", *campaign)
