"""Timing jobs, interleaved so that a drifting machine slows all of them alike."""

import shlex
import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from fpnkit import crash, files, process

MEMORY_LIMIT_MB = 8192
LOG_PATH = "fpn-log"  # given as log_path, it is read as part of stderr

Key = TypeVar("Key")
# Seconds, except memory (MiB) and throughput (requests a second).
Metric = Literal["cpu", "wall", "memory", "throughput", "tail"]
Place = tuple[str, str]  # a loaded file's name, and a function in it


@dataclass
class Measured:
    """All runs of one job. They end at the first that goes wrong."""

    samples: list[dict[Metric, float]] = field(default_factory=list)
    outputs: set[str] = field(default_factory=set)  # hashes of what it printed
    stderr: str = ""  # of the last run
    problem: str = ""
    cut_off_at: float = 0  # the seconds after which a run was ended, if one was
    profile: dict[Place, float] = field(default_factory=dict)  # CPU seconds, if it was sampled

    @property
    def ok(self) -> bool:
        return bool(self.samples) and not self.problem

    def values(self, metric: Metric) -> list[float]:
        return [sample[metric] for sample in self.samples]

    def median(self, metric: Metric) -> float:
        return statistics.median(self.values(metric))

    def counters(self) -> dict[str, int]:
        """What FPN_OPTIONS=stats=1 printed."""
        return crash.parse_stats(self.stderr) if self.ok else {}

    def compare_output(self, baseline: "Measured") -> None:
        """A run with a wrong result has no figures worth showing."""
        if not self.ok:
            return
        if len(self.outputs) > 1:
            self.problem = "its output differs between runs"
        elif baseline.ok and self.outputs != baseline.outputs:
            self.problem = "its output differs from the plain build's"


class Job(Protocol):
    """Its `str` is a shell command that does the same."""

    def run_once(self, result: Measured) -> None:
        """Adds a sample to `result`, or says what the problem was."""


@dataclass(frozen=True)
class Command:
    stopwatch: Path  # programs/stopwatch.c
    argv: Sequence[str | Path]
    environment: Mapping[str, str]
    limit: float  # seconds for one sample
    stdin: Path | None = None
    times: int = 1  # a sample of a very short command is the mean of this many runs

    def __str__(self) -> str:
        settings = [f"{name}={value}" for name, value in self.environment.items() if value]
        command = shlex.join(["env", *settings, *map(str, self.argv)])
        return f"{command} <{shlex.quote(str(self.stdin))}" if self.stdin else command

    def run_once(self, result: Measured) -> None:
        with tempfile.TemporaryDirectory(prefix="fpn-bench-") as scratch:
            folder = Path(scratch)
            timed = [self.stopwatch, folder / "times", str(self.times), *self.argv]
            finished = process.run(
                ["sh", "-c", 'exec "$@" >stdout', "sh", *timed],
                cwd=folder,
                env=self.environment,
                stdin=self.stdin.read_bytes() if self.stdin else b"",
                timeout=self.limit,
                memory_mb=MEMORY_LIMIT_MB,
            )
            logs = (path.read_text(errors="replace") for path in folder.glob(f"{LOG_PATH}.*"))
            result.stderr = finished.stderr + "".join(logs)
            if finished.ok:
                cpu, wall, peak_kib = map(float, (folder / "times").read_text().split())
                result.samples.append({"cpu": cpu, "wall": wall, "memory": peak_kib / 1024})
                result.outputs.add(files.sha256_of(folder / "stdout"))
            elif finished.exceeded == "time":
                result.problem = f"over the limit of {self.limit:g} s"
                result.cut_off_at = self.limit / self.times
            else:
                report = crash.parse_report(result.stderr)
                result.problem = f"{report.tool}: {report.kind}" if report else finished.ending


def interleave(keys: Sequence[Key], repeats: int) -> Iterator[Key]:
    """Each round starts one further on, so that no job always follows the same one."""
    for repeat in range(repeats):
        start = repeat % len(keys) if keys else 0
        yield from (*keys[start:], *keys[:start])


def compare(jobs: Mapping[Key, Job], repeats: int) -> dict[Key, Measured]:
    results = {key: Measured() for key in jobs}
    for key in interleave(list(jobs), repeats):
        if not results[key].problem:
            jobs[key].run_once(results[key])
    return results
