import json
import resource
import shutil
import subprocess

import pytest

from fpnkit import health
from fpnkit.health import Level


def test_a_working_machine_passes(run_fpn):
    finished = run_fpn("doctor", "--json")
    checks = json.loads(finished.stdout)["checks"]
    assert [checks[name]["level"] for name in ("LLVM", "protection", "GDB")] == ["ok"] * 3, checks
    assert finished.returncode == 0


def test_a_bare_machine_gets_remedies_and_is_left_alone(run_fpn, tmp_path):
    bare = {"PATH": tmp_path, "FPN_CACHE": tmp_path / "cache", "FPN_PREFIX": tmp_path / "prefix"}
    finished = run_fpn("doctor", env=bare)
    assert finished.returncode == 1
    for remedy in ("install g++", "Run `ninja`", "install gdb", "install afl++", "install make"):
        assert remedy in finished.stdout
    assert list(tmp_path.iterdir()) == []


def test_a_wrong_afl_setting_is_only_a_warning(tmp_path, monkeypatch):
    monkeypatch.setenv("FPN_AFL", str(tmp_path))
    finding = health.check_afl()
    assert finding.level is Level.WARNING
    assert "FPN_AFL" in finding.found


def test_a_compiler_that_protects_nothing_fails(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/fpn-cc").symlink_to(shutil.which("gcc"))
    monkeypatch.setenv("FPN_PREFIX", str(tmp_path))
    finding = health.check_protection()
    assert finding.level is Level.FAILED
    assert "a use after free gave exit" in finding.found


def test_a_gdb_without_python_fails(tmp_path, monkeypatch):
    gdb = tmp_path / "gdb"
    gdb.write_text('#!/bin/sh\necho "Python scripting is not supported" >&2\n')
    gdb.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    finding = health.check_gdb()
    assert finding.level is Level.FAILED
    assert "not supported" in finding.found


@pytest.mark.parametrize(
    ("name", "good", "bad", "check"),
    [
        ("kernel/core_pattern", "core", "|/usr/share/apport/apport", health.check_core_pattern),
        ("vm/overcommit_memory", "0", "2", health.check_address_space),
        ("vm/max_map_count", "65530", "1000", health.check_other_limits),
    ],
)
def test_kernel_settings(tmp_path, monkeypatch, name, good, bad, check):
    monkeypatch.setattr(health, "SYSCTL", tmp_path)
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_text(f"{good}\n")
    assert check().level is Level.OK
    (tmp_path / name).write_text(f"{bad}\n")
    assert check().level is Level.WARNING
    assert f"sysctl {name.replace('/', '.')}={good}" in check().remedy


def test_a_limit_on_address_space_is_named(fpn):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))

    finished = subprocess.run([fpn, "doctor"], preexec_fn=limit, capture_output=True, text=True)
    assert "ulimit -v is 8192 MB" in finished.stdout
    assert "ulimit -v unlimited" in finished.stdout
