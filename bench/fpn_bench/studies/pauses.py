"""How often prevent mode sweeps, and for how long it holds a thread."""

from fpn_bench.figures import Rows
from fpn_bench.measure import LOG_PATH, Measured
from fpn_bench.session import Session
from fpn_bench.studies.programs import with_workloads
from fpn_bench.study import Finding, Study
from fpn_bench.variants import PREVENT
from fpnkit.results import Cell, Table

# xz closes stderr before the counters are printed.
COUNTING = PREVENT.with_options("prevent-stats", f"stats=1:log_path={LOG_PATH}")
COLUMNS = {
    "frees": "Frees",
    "sweeps": "Sweeps",
    "minor_sweeps": "Minor ones",
    "longest_sweep_us": "Longest sweep (µs)",
    "longest_pause_us": "Longest pause (µs)",
}
NOTE = (
    "One run each, with stats=1. A sweep delays the thread whose call began it; a pause is the "
    "time for which it held any other thread."
)


def prepare(session: Session) -> Study:
    def summarise(rows: Rows) -> list[Finding]:
        lines: list[list[Cell]] = []
        for name, row in rows.items():
            counters = row.get(COUNTING, Measured()).counters()
            lines.append([name, *map(counters.get, COLUMNS)])
        return [Table("Sweeps in prevent mode", ["Program", *COLUMNS.values()], lines, NOTE)]

    groups = {name: session.workload(each, [COUNTING]) for name, each in with_workloads().items()}
    return Study("pauses", groups, summarise, repeats=1)
