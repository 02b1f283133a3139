"""AFL++ in persistent mode. Its compiler plugins suit only one LLVM, so clang's own are used."""

import contextlib
import re
from pathlib import Path

from fpn_fuzz.engines.job import QUIET_ENVIRONMENT, Job, Sample, tail
from fpn_fuzz.targets import Target
from fpnkit import afl_tools

_RUNS_PER_PROCESS = 2000
_TIMEOUT_MS = 3000
ENVIRONMENT = {
    **QUIET_ENVIRONMENT,
    "AFL_NO_UI": "1",
    "AFL_NO_COLOR": "1",
    "AFL_NO_AFFINITY": "1",
    "AFL_SKIP_CPUFREQ": "1",
    "AFL_FAST_CAL": "1",
    "AFL_IMPORT_FIRST": "1",
    "AFL_FORKSRV_INIT_TMOUT": "60000",
    # A piped core_pattern can turn a crash into a hang; hangs are replayed too.
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
}


class Afl:
    name = "afl"

    def compile_flags(self, target: Target) -> list[str]:
        return ["-fsanitize-coverage=trace-pc-guard"]

    def link_flags(self) -> list[str]:
        # The driver's own reference is weak, and would crash at the first input instead.
        required = "-Wl,--require-defined=LLVMFuzzerTestOneInput"
        return [required, *(str(afl_tools.find() / part) for part in afl_tools.LINKED)]

    def identify(self, job: Job) -> str:
        return job.builder.build(job.target, job.variant, self).parent.name

    def prepare(self, job: Job) -> tuple[list[str | Path], dict[str, str]]:
        program = job.builder.build(job.target, job.variant, self)
        own = job.folder / job.name
        # With these gone, it counts from zero again.
        for name in ("fuzzer_stats", "plot_data"):
            (own / name).unlink(missing_ok=True)
        resumes = bool(self.queue(job)) or any(own.glob("_resume/id*"))
        command: list[str | Path] = [
            afl_tools.find() / afl_tools.FUZZER,
            "-i",
            "-" if resumes else job.seeds,
        ]
        command += ["-o", job.folder, "-M" if job.is_main else "-S", job.name]
        command += ["-s", str(job.random_seed), "-t", str(_TIMEOUT_MS)]
        command += ["-G", str(job.target.manifest.max_length)]
        if job.target.dictionary:
            command += ["-x", job.target.dictionary]
        if job.max_runs is not None:
            command += ["-E", str(job.max_runs)]
        environment = {**ENVIRONMENT, **afl_tools.library_path(afl_tools.find())}
        # The heap model prints only findings, and one that does not replay leaves no other trace.
        if job.target.manifest.oracle == "heap-model":
            environment["AFL_DEBUG_CHILD"] = "1"
        return [*command, "--", program, f"-{_RUNS_PER_PROCESS}"], environment

    def sample(self, job: Job) -> Sample:
        """The statistics are written every minute and at the end, and the plot every five seconds
        after the first minute. Until then, only the names of new inputs tell how far it is."""
        own = job.folder / job.name
        stats = dict(re.findall(r"^(\w+) *: (\d+)$", tail(own / "fuzzer_stats"), re.MULTILINE))
        rows = re.findall(r", (\d+), (\d+)\n", tail(own / "plot_data", 1024))
        plotted = Sample(*map(int, rows[-1])) if rows else Sample()
        stated = Sample(int(stats.get("execs_done", 0)), int(stats.get("edges_found", 0)))
        latest = max(plotted, stated)
        if len(rows) > 1 or not stats:
            return latest
        return latest._replace(executions=max(latest.executions, self._newest_input(job)))

    def _newest_input(self, job: Job) -> int:
        """The execution that found it, unless an earlier start did."""
        with contextlib.suppress(OSError, IndexError):
            newest, started = self.queue(job)[-1], job.folder / job.name / "fuzzer_setup"
            if newest.stat().st_mtime > started.stat().st_mtime:
                return int(re.findall(r",execs:(\d+),(?:op|sync)", newest.name)[0])
        return 0

    def crashes(self, job: Job) -> list[Path]:
        """On resuming, it moves earlier ones to a folder with a date in its name."""
        return sorted((job.folder / job.name).glob("crashes*/id*"))

    def hangs(self, job: Job) -> list[Path]:
        return sorted((job.folder / job.name).glob("hangs*/id*"))

    def queue(self, job: Job) -> list[Path]:
        return sorted((job.folder / job.name).glob("queue/id*"))
