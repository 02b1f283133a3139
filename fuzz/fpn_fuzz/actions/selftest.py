"""Prove that the fuzzers can find things: faults planted in a copy of FPN, and a real CVE.

Example:
  fpn fuzz selftest
  fpn fuzz selftest no-padding-byte CVE-2022-40674
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from fpn_fuzz import faults, inputs, private_build, targets
from fpn_fuzz.actions import options
from fpn_fuzz.builder import Builder
from fpn_fuzz.campaign import BLANK_SEED, Campaign, Settings
from fpn_fuzz.faults import Fault
from fpn_fuzz.findings import Finding
from fpn_fuzz.oracles import Kind
from fpn_fuzz.targets import Target, Vulnerable
from fpn_fuzz.variants import Variant
from fpnkit import crash, files, places, provenance, render
from fpnkit.errors import UserError
from fpnkit.results import Case, Cell, Status, SuiteResult, Table
from fpnkit.sources import SourceUnavailable

METHOD = (
    "Each fault is planted in a copy of FPN's sources. Its campaign starts from a blank input, "
    "which does not trigger it. It passes when the first finding that replays comes within the "
    "bound, has the expected class, and is clean under the real FPN. The CVE's campaign is AFL++ "
    "with FPN on the vulnerable release, from the ordinary seeds, which ASan and FPN both pass; "
    "ASan's stacks must name the CVE's functions. The target and its seeds were written with the "
    "bug known: the target moves Expat's buffer often, and one seed suspends the parser inside "
    "an entity. So the time shows that the tools work together, not how hard the bug was to find."
)
_CVE_RUNS = 20_000_000
_TIME_LIMIT_SECONDS = 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="of a fault or a CVE (default: all)")
    add("--faults", type=Path, metavar="FILE", help="default: tests/fuzz/faults.toml")
    add("--seed", type=options.count, default=1, help="for the engines' random choices")


def run(args: argparse.Namespace) -> int:
    checkout = places.checkout()
    if not (args.faults or checkout):
        raise UserError("the planted faults are in FPN's repository. Run this there.")
    planted = faults.load(args.faults or places.data_root() / "tests/fuzz/faults.toml")
    older = {
        bug.cve: (name, bug)
        for name in targets.names()
        if (bug := targets.load(name).manifest.vulnerable)
    }
    known = [*(fault.name for fault in planted), *older]
    if unknown := set(args.names) - set(known):
        raise UserError(f"no fault is named {min(unknown)}. There are: {', '.join(known)}")
    chosen = args.names or known
    folder = places.work_dir("fuzz") / "selftest"
    settings = Settings(
        _TIME_LIMIT_SECONDS,
        max_findings=1,
        random_seed=args.seed,
        minimise_seconds=2,
        screens_queue=False,
        keeps_unreproduced=False,
    )
    with files.locked(folder / "lock"):
        cases = [_find_fault(f, settings, folder) for f in planted if f.name in chosen]
        cases += [_rediscover(*older[cve], settings, folder) for cve in older if cve in chosen]
    result = SuiteResult(
        suite="fuzz-selftest",
        title="What the fuzzers can find",
        provenance=provenance.collect("ninja fuzz-selftest"),
        method=METHOD,
        partial=bool(args.names or args.faults),
        tables=[_table(cases)],
        cases=cases,
    )
    return render.conclude(result)


def _fresh_campaign(
    builder: Builder, target: Target, variant: str, engine: str, settings: Settings, root: Path
) -> Campaign:
    shutil.rmtree(root, ignore_errors=True)
    chosen = options.engine_for(target, engine)
    return Campaign(builder, target, Variant(variant), chosen, settings, root)


def _find_fault(fault: Fault, settings: Settings, folder: Path) -> Case:
    print(f"\n{fault.name}: {fault.summary}", flush=True)
    try:
        builder = Builder(private_build.build(folder, fault.planted()))
    except UserError as error:
        return Case(fault.name, Status.ERROR, "faults", str(error), fault.summary)
    target = replace(targets.load(fault.target), seeds=())
    bounded, root = replace(settings, max_runs=fault.runs), folder / "runs" / fault.name
    campaign = _fresh_campaign(builder, target, fault.variant, fault.engine, bounded, root)
    if fault.engine != "generator" and campaign.oracle.judge(BLANK_SEED):
        return _case(fault.name, fault.summary, campaign, "the blank input already triggers it")
    campaign.run()
    problem = ""
    if (finding := _first(campaign)) is None:
        problem = f"not found in {campaign.state.executions:,} executions"
    elif finding.record.kind not in fault.expect:
        problem = f"classed as {finding.record.kind}, not as {' or '.join(fault.expect)}"
    elif finding.replay(Builder()):
        problem = f"the real FPN has this finding too: {finding.command}"
    return _case(fault.name, fault.summary, campaign, problem)


def _rediscover(name: str, bug: Vulnerable, settings: Settings, folder: Path) -> Case:
    print(f"\n{bug.cve}: {bug.title}", flush=True)
    target = targets.load(name + targets.VULNERABLE_SUFFIX)
    bounded, root = replace(settings, max_runs=_CVE_RUNS), folder / "runs" / bug.cve
    campaign = _fresh_campaign(Builder(), target, "detect", "afl", bounded, root)
    try:
        if campaign.oracle.screen(inputs.list_all(target.seeds)):
            return _case(bug.cve, bug.title, campaign, "a seed is not harmless")
    except SourceUnavailable as error:
        return Case(bug.cve, Status.NOT_RUN, "cves", str(error), bug.title)
    campaign.run()
    problem = ""
    if (finding := _first(campaign)) is None:
        problem = f"not found in {campaign.state.executions:,} executions"
    elif not _is_the_bug(finding, bug):
        problem = f"it found something else: {finding.command}"
    return _case(bug.cve, bug.title, campaign, problem, group="cves")


def _first(campaign: Campaign) -> Finding | None:
    return next(iter(campaign.new_findings), None)


def _is_the_bug(finding: Finding, bug: Vulnerable) -> bool:
    reports = (crash.parse_report(run.report, crash.ASAN) for run in finding.record.runs)
    return finding.record.kind is Kind.TARGET_BUG and any(
        any(frame.function in bug.used_in for frame in report.stack)
        and any(frame.function == bug.freed_in for frame in report.freed_by)
        for report in filter(None, reports)
    )


def _case(name: str, what: str, campaign: Campaign, problem: str, group: str = "faults") -> Case:
    state, finding = campaign.state, _first(campaign)
    return Case(
        name,
        Status.FAIL if problem else Status.PASS,
        group,
        problem or (finding.record.signature if finding else ""),
        what,
        rerun=f"{places.fpn_command()} fuzz selftest {name}",
        runs=finding.record.runs if finding else [],
        labels={"campaign": state.title, "class": finding.record.kind if finding else "not found"},
        metrics={
            "executions": state.executions,
            "bound": campaign.settings.max_runs or 0,
            "cpu_seconds": state.cpu_seconds,
        },
    )


def _table(cases: list[Case]) -> Table:
    rows: list[list[Cell]] = [
        [
            case.id,
            case.description,
            case.labels["campaign"],
            case.labels["class"],
            int(case.metrics["executions"]),
            int(case.metrics["bound"]),
            case.metrics["cpu_seconds"],
        ]
        for case in cases
        if case.metrics
    ]
    columns = ["Name", "What", "Campaign", "Found as", "Executions", "Bound", "CPU (s)"]
    return Table("Found", columns, rows, "AFL++ runs on for a moment before it is stopped.")
