"""Measure the time and memory that FPN costs real programs.

Each program is built in several variants, which run interleaved and must print the same output.
Builds are cached, and the reports are brought up to date after each step. Use an idle machine.

Example:
  fpn bench lua sqlite --variants detect --repeats 3
  fpn bench perl --variants prevent --build-only
"""

import argparse

from fpn_bench import options
from fpn_bench.studies import (
    base_lookup,
    compiling,
    layout,
    pauses,
    profile,
    programs,
    regions,
    scaling,
    server,
    startup,
)
from fpn_bench.variants import VARIANTS

# In the order of their worth, since a budget cuts off the last.
STUDIES = {
    "nginx": server.prepare,
    "scaling": scaling.prepare,
    "startup": startup.prepare,
    "compile": compiling.prepare,
    "pauses": pauses.prepare,
    "base": base_lookup.prepare,
    "layout": layout.prepare,
    "regions": regions.prepare,
    "profile": profile.prepare,
}
METHOD = """\
Each figure is the median of {repeats} interleaved rounds; ± is half their range. Ratios are taken \
within a round, to the same program built by clang -O2 with glibc's allocator. Time is user \
plus system CPU time, and memory the peak resident set. Every run's output is compared with the \
plain build's. > marks a run that was ended at its time limit. As a control, a program with a \
use-after-free goes through the same builder, and FPN's builds must stop it.

"Heap only" is FPN's allocator with no tracking, so that its gains hide no cost. Scudo is the \
allocator alone, and ASan runs without its leak check. "Region index" is the published algorithm \
with the paper's N=18, M=30 and C=3, over glibc's allocator.

The paper's figures (1.18x time, 1.08x memory) are for SPEC CPU 2017, not for these programs."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join([*programs.with_workloads(), *STUDIES])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{names} (default: all)")
    options.add_timing_arguments(parser, ",".join(list(VARIANTS)[1:]))


def run(args: argparse.Namespace) -> int:
    known = [*programs.with_workloads(), *STUDIES]
    parts = options.choose("part", args.parts, known)
    partial = len(parts) < len(known) or len(options.variants(args.variants)) < len(VARIANTS)
    session = options.start(args, "bench", "The cost of FPN", METHOD, partial=partial)
    names = [part for part in parts if part not in STUDIES]
    studies = [programs.prepare(session, names)] if names else []
    studies += [STUDIES[part](session) for part in parts if part in STUDIES]
    return options.finish(args, session, studies)
