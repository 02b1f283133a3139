"""Run the short campaigns of `ninja fuzz`: each kind of target, mode, index and engine.

Example:
  fpn fuzz short
  FPN_JOBS=8 fpn fuzz short --time 10m
"""

import argparse
import tempfile
from pathlib import Path

from fpn_fuzz import summary, targets
from fpn_fuzz.actions import options
from fpn_fuzz.builder import Builder
from fpn_fuzz.campaign import Campaign, Settings
from fpn_fuzz.engines import ENGINES
from fpn_fuzz.findings import Finding
from fpn_fuzz.oracles import Kind
from fpn_fuzz.variants import Variant
from fpnkit import settings
from fpnkit.arguments import duration
from fpnkit.results import Case, Status
from fpnkit.sources import SourceUnavailable

# Target, variant, engine, and share of the time.
CAMPAIGNS = (
    ("heap-model", "detect", "afl", 2),
    ("heap-model", "detect+threads+bytes", "libfuzzer", 1),
    ("heap-model", "prevent+threads+eager", "afl", 1),
    ("heap-model", "prevent+young", "afl", 1),
    ("heap-model", "region+small", "libfuzzer", 1),
    ("programs", "detect", "generator", 4),
    ("programs", "prevent", "generator", 2),
    ("expat", "detect", "afl", 1),
)
_CONTROL_RUNS = 50_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time", type=duration, default=50, help="in all, without builds (default: 50s)"
    )
    options.add_dir(parser)


def run(args: argparse.Namespace) -> int:
    builder, root = Builder(), options.dir_of(args)
    unit = args.time / sum(share for *_, share in CAMPAIGNS)
    states, others = [], [_control(builder)]
    found: dict[str, Finding] = {}
    for name, variant, engine, share in CAMPAIGNS:
        limits = Settings(share * unit, settings.jobs(), max_findings=3, minimise_seconds=10)
        target = targets.load(name)
        campaign = Campaign(builder, target, Variant(variant), ENGINES[engine], limits, root)
        try:
            campaign.run()
        except SourceUnavailable as error:
            others.append(Case(campaign.state.title, Status.NOT_RUN, "campaigns", str(error)))
            continue
        states.append(campaign.state)
        found |= campaign.found
    return summary.conclude("ninja fuzz", states, list(found.values()), others=others)


def _control(builder: Builder) -> Case:
    limits = Settings(60, max_runs=_CONTROL_RUNS, max_findings=1, minimise_seconds=0, quiet=True)
    target, engine = targets.load("heap-model"), ENGINES["libfuzzer"]
    with tempfile.TemporaryDirectory() as scratch:
        campaign = Campaign(builder, target, Variant("control"), engine, limits, Path(scratch))
        campaign.run()
    missed = any(each.record.kind is Kind.MISSED_POINTER for each in campaign.found.values())
    message = f"With FPN off, the heap model finds {'a' if missed else 'no'} missed pointer."
    return Case("control", Status.PASS if missed else Status.FAIL, "controls", message)
