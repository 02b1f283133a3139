"""Report the totals of all campaigns so far, and replay their findings to see which are fixed.

Example:
  fpn fuzz report
  fpn publish fuzz
"""

import argparse

from fpn_fuzz import campaign, findings, records, summary
from fpn_fuzz.actions import options
from fpn_fuzz.builder import Builder
from fpn_fuzz.oracles import Kind
from fpnkit import places
from fpnkit.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_dir(parser)
    parser.add_argument("--notice", action="append", default=[], help="what a reader must know")


def run(args: argparse.Namespace) -> int:
    root, builder = options.dir_of(args), Builder()
    paths = sorted(root.glob(f"campaigns/*/{campaign.STATE}"))
    if not paths:
        raise UserError(f"{root} holds no campaign. Start one with `fpn fuzz run`.")
    found = findings.load_all(root / "findings")
    fixed = {finding.name for finding in found if _is_fixed(finding, builder)}
    states = [records.load(path, campaign.State) for path in paths]
    command = f"{places.fpn_command()} fuzz report"
    return summary.conclude(command, states, found, fixed=fixed, notices=args.notice, partial=False)


def _is_fixed(finding: findings.Finding, builder: Builder) -> bool:
    # A clean replay says nothing of a crash that never showed in one: someone must name its cause.
    if finding.record.kind is Kind.NOT_REPRODUCED and findings.kept_as(finding.name) != "fixed":
        return False
    return finding.replay(builder) is None
