"""Measure which lines of the pass and the runtime the fuzzers reach.

It builds a copy of FPN with clang's source-based coverage, and runs each variant of each target.

Example:
  fpn fuzz coverage
  fpn fuzz coverage heap-model --time 30s
"""

import argparse
import json
import os
import shutil
from collections import Counter
from pathlib import Path

from fpn_fuzz import findings, private_build, targets
from fpn_fuzz.actions import options
from fpn_fuzz.builder import Builder
from fpn_fuzz.campaign import Campaign, Settings
from fpn_fuzz.variants import Variant
from fpnkit import files, places, process, provenance, render, settings
from fpnkit.arguments import duration
from fpnkit.prefix import Prefix
from fpnkit.results import Case, Cell, Status, SuiteResult, Table
from fpnkit.toolchain import find_llvm

RUNTIME_GOAL_PERCENT = 90
DEFAULT_TARGETS = ("heap-model", "programs", "expat")
METHOD = (
    "Lines are llvm-cov's, over the seeds, the regressions and a campaign on each variant of: "
    "{targets}. A campaign takes {seconds:g} s, or {factor} times that for generated programs. "
    "FPN's own tests are not counted. `runtime/link` and `runtime/cxx`, the few lines that are "
    "linked apart from the rest, are left out."
)
# Most runs end in abort(), so the counters live in the profile's own mapping (%c).
_FLAGS = ("-fprofile-instr-generate", "-fcoverage-mapping", "-mllvm", "-runtime-counter-relocation")
_GENERATOR_FACTOR = 6
_BINARIES = {"pass": ("pass.so",), "runtime": ("runtime.o", "wrappers.o")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="TARGET", help=f"default: {' '.join(DEFAULT_TARGETS)}")
    add("--time", type=duration, default=10, help="of each campaign (default: 10s)")
    options.add_dir(parser)


def run(args: argparse.Namespace) -> int:
    chosen = [targets.load(name) for name in args.names or DEFAULT_TARGETS]
    folder = places.work_dir("fuzz") / "coverage"
    with files.locked(folder / "lock"):
        # Cached objects would not pass through the pass again.
        shutil.rmtree(folder / "run", ignore_errors=True)
        prefix = private_build.build(folder, {}, [*_FLAGS, "-Wno-unused-command-line-argument"])
        builder = Builder(prefix, _profile_runtime(prefix), folder / "run" / "builds")
        os.environ["LLVM_PROFILE_FILE"] = str(folder / "run" / "%c%m.profraw")
        cases = _exercise(builder, chosen, args.time, options.dir_of(args))
        lines = _count_lines(prefix, folder)
    totals, covered = Counter[str](), Counter[str]()
    for name, (reached, count) in lines.items():
        for part in {name.partition("/")[0], str(Path(name).parent)}:
            covered[part] += reached
            totals[part] += count
    percent = 100 * covered["runtime"] / totals["runtime"]
    status = Status.PASS if percent >= RUNTIME_GOAL_PERCENT else Status.FAIL
    message = f"{percent:.1f}% of its lines; the goal is {RUNTIME_GOAL_PERCENT}%"
    names = ", ".join(target.name for target in chosen)
    result = SuiteResult(
        suite="fuzz-coverage",
        title="Lines of FPN that the fuzzers reach",
        provenance=provenance.collect(f"{places.fpn_command()} fuzz coverage"),
        method=METHOD.format(targets=names, seconds=args.time, factor=_GENERATOR_FACTOR),
        partial=bool(args.names),
        tables=[
            _table("By part", {part: (covered[part], totals[part]) for part in totals}),
            _table("Files with lines not reached", {n: c for n, c in lines.items() if c[0] < c[1]}),
        ],
        cases=[Case("runtime", status, "coverage", message), *cases],
    )
    print(f"Every line's count: {folder / 'lines.txt'}")
    return render.conclude(result)


def _profile_runtime(prefix: Prefix) -> tuple[str, ...]:
    """By name, since the usual flag would also instrument a program compiled in the same step."""
    query = [str(prefix.cc), "--fpn-mode=off", "-print-resource-dir"]
    resources = Path(process.check(query).stdout.strip())
    archive = next(resources.glob("lib/*/libclang_rt.profile*.a"))
    return ("-Wl,-u,__llvm_profile_runtime", f"-Wl,{archive}")


def _exercise(
    builder: Builder, chosen: list[targets.Target], seconds: float, root: Path
) -> list[Case]:
    """Returns what it finds on the way."""
    found: dict[str, findings.Finding] = {}
    for target in chosen:
        for regression in findings.load_all(findings.regressions_dir()):
            if regression.record.target == target.name:
                regression.replay(builder)
        engine = options.engine_for(target)
        time = seconds * (_GENERATOR_FACTOR if engine.name == "generator" else 1)
        limits = Settings(
            time, settings.jobs(), instance="coverage", screens_queue=False, tries_plans=True
        )
        for variant in target.manifest.variants:
            campaign = Campaign(builder, target, Variant(variant), engine, limits, root)
            campaign.run()
            found |= {finding.name: finding for finding in campaign.new_findings}
    return [
        Case(name, Status.FAIL, "findings", each.record.signature, rerun=each.command)
        for name, each in found.items()
    ]


def _count_lines(prefix: Prefix, folder: Path) -> dict[str, tuple[int, int]]:
    """For each file, the lines that were reached and all its lines."""
    llvm, merged, sources = find_llvm(), folder / "run" / "all.profdata", folder.resolve() / "fpn"
    profiles = sorted(folder.glob("run/*.profraw"))
    process.check([llvm.tool("llvm-profdata"), "merge", "-o", merged, *profiles])
    lines, listing = {}, ""
    for part, binaries in _BINARIES.items():
        first, *others = (str(prefix.lib_dir / name) for name in binaries)
        subject = [first, *(f"-object={other}" for other in others), f"-instr-profile={merged}"]
        subject += [f"-compilation-dir={sources.parent}", str(sources / part)]
        report = process.check([llvm.tool("llvm-cov"), "export", "-summary-only", *subject]).stdout
        for file in json.loads(report)["data"][0]["files"]:
            counts = file["summary"]["lines"]
            name = str(Path(file["filename"]).relative_to(sources))
            lines[name] = (counts["covered"], counts["count"])
        show = [str(llvm.tool("llvm-cov")), "show", "-show-instantiations=false"]
        listing += process.check([*show, *subject]).stdout
    files.write_if_changed(folder / "lines.txt", listing)
    return lines


def _table(title: str, counts: dict[str, tuple[int, int]]) -> Table:
    rows: list[list[Cell]] = [
        [name, reached, count, 100 * reached / count]
        for name, (reached, count) in sorted(counts.items())
        if count
    ]
    return Table(title, ["Name", "Reached", "Lines", "Percent"], rows)
