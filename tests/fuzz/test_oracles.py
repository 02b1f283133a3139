"""The oracles, their controls, and the corpus."""

import configparser
import subprocess
import zipfile

import pytest

from fpn_fuzz import faults, findings, inputs, targets
from fpn_fuzz.engines import ENGINES
from fpn_fuzz.oracles import Kind, oracle_for
from fpn_fuzz.oracles.differential import classify
from fpn_fuzz.variants import Variant
from fpnkit import crash, places
from fpnkit.errors import UserError
from fpnkit.process import Finished

FAULTS = faults.load(places.data_root() / "tests/fuzz/faults.toml")
REGRESSIONS = findings.load_all(findings.regressions_dir())
LIBRARIES = [name for name in targets.names() if targets.load(name).manifest.library]


def finished(returncode=0, stderr="", exceeded=None, cpu_seconds=0.01):
    return Finished((), returncode, "", stderr, 1, cpu_seconds, exceeded, False)


def report(tool, kind):
    return finished(-6, f"==1==ERROR: {tool}Sanitizer: {kind} on address 0x10\n")


CLEAN, SEGV, HANG = finished(), finished(-11), finished(-9, exceeded="time")
STOPPED, TEMPORAL = report("FPN", "heap-use-after-free"), report("Address", "heap-use-after-free")


@pytest.mark.parametrize(
    ("fpn", "asan", "plain", "kind"),
    [
        (CLEAN, CLEAN, CLEAN, None),
        (STOPPED, CLEAN, CLEAN, Kind.FALSE_POSITIVE),
        (CLEAN, TEMPORAL, CLEAN, Kind.MISSED_POINTER),
        (SEGV, TEMPORAL, SEGV, Kind.MISSED_POINTER),
        (STOPPED, TEMPORAL, CLEAN, Kind.TARGET_BUG),
        (STOPPED, report("Address", "heap-buffer-overflow"), CLEAN, Kind.OTHER_CRASH),
        (SEGV, CLEAN, SEGV, Kind.OTHER_CRASH),
        (SEGV, CLEAN, CLEAN, Kind.FPN_FAILURE),
        (HANG, CLEAN, CLEAN, Kind.FPN_FAILURE),
        (HANG, CLEAN, finished(cpu_seconds=9), Kind.TOO_SLOW),
    ],
)
def test_three_builds_decide_the_class(fpn, asan, plain, kind):
    assert classify(fpn, asan, lambda: plain, detects=True) is kind


def test_prevent_mode_need_not_stop_a_use():
    assert classify(CLEAN, TEMPORAL, lambda: CLEAN, detects=False) is Kind.TARGET_BUG


def failing_seeds(builder, name, variant, engine="afl"):
    target = targets.load(name)
    oracle = oracle_for(builder, target, Variant(variant), ENGINES[engine])
    seeds = inputs.list_all(target.seeds)
    assert seeds
    return oracle.screen(seeds)


@pytest.mark.parametrize("variant", targets.load("heap-model").manifest.variants)
def test_the_heap_models_seeds_are_clean(builder, variant):
    assert failing_seeds(builder, "heap-model", variant) == []


def test_the_young_variant_makes_minor_sweeps(builder):
    target = targets.load("heap-model")
    program = builder.build(target, Variant("prevent+young"), ENGINES["afl"])
    command = [program, *inputs.list_all(target.seeds)]
    ran = subprocess.run(command, env={"FPN_OPTIONS": "stats=1"}, capture_output=True, text=True)
    assert crash.parse_stats(ran.stderr)["minor_sweeps"] > 20


def test_the_heap_model_finds_fault_with_fpn_off(builder):
    target = targets.load("heap-model")
    oracle = oracle_for(builder, target, Variant("control"), ENGINES["afl"])
    allocate, store, free = bytes([0, 0, 2, 0, 0, 0]), bytes([1, 0, 0, 0, 0, 0]), bytes([2, 0])
    assert oracle.judge(allocate + free) is None
    assert oracle.judge(allocate + store + free).kind is Kind.MISSED_POINTER


@pytest.mark.slow
@pytest.mark.parametrize("name", LIBRARIES)
def test_the_libraries_seeds_are_clean(builder, name):
    assert failing_seeds(builder, name, "detect") == []


@pytest.mark.parametrize(
    "finding",
    [
        pytest.param(f, id=f.name, marks=[pytest.mark.slow] * (f.record.target in LIBRARIES))
        for f in REGRESSIONS
    ],
)
def test_a_regression_is_as_recorded(builder, finding):
    verdict = finding.replay(builder)
    assert finding.is_as_recorded(verdict), verdict


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_planted_fault_still_applies(repository, fault):
    assert fault.planted()[fault.file] != (repository / "fpn" / fault.file).read_text()


def test_a_fault_that_does_not_apply_is_an_error():
    fault = faults.Fault("gone", "", FAULTS[0].file, "no such(code);", "", (Kind.MISSED_POINTER,))
    with pytest.raises(UserError, match="occurs 0 times"):
        fault.planted()


def test_the_export_has_clusterfuzzs_layout(run_fpn, tmp_path):
    exported = run_fpn("fuzz", "export", tmp_path, "heap-model", "--variant=detect+threads+bytes")
    assert exported.returncode == 0, exported.stderr
    fuzzer = tmp_path / "heap-model_detect_threads_bytes_fuzzer"
    options = configparser.ConfigParser()
    options.read(f"{fuzzer}.options")
    assert options["libfuzzer"].getint("max_len") == targets.load("heap-model").manifest.max_length
    with zipfile.ZipFile(f"{fuzzer}_seed_corpus.zip") as archive:
        archive.extractall(tmp_path / "seeds")
        count = len(archive.namelist())
    ran = subprocess.run([fuzzer, "-runs=0", "seeds"], cwd=tmp_path, env={}, capture_output=True)
    assert ran.returncode == 0
    assert f"seed corpus: files: {count} ".encode() in ran.stderr
