"""One target, in one variant, under one engine. All that it knows is on disk, so it can resume."""

import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from msgspec import Struct

from fpn_fuzz import dictionaries, findings, inputs, records
from fpn_fuzz.builder import Builder
from fpn_fuzz.engines import Engine, Job
from fpn_fuzz.findings import Finding
from fpn_fuzz.oracles import Kind, oracle_for
from fpn_fuzz.progress import Progress
from fpn_fuzz.targets import Target
from fpn_fuzz.triage import Triage
from fpn_fuzz.variants import Variant
from fpn_fuzz.worker import Worker
from fpnkit import files
from fpnkit.errors import UserError

STATE = "campaign.json"
LOCAL = "local"
BLANK_SEED = b"\n"  # AFL++ needs one that is not empty
_POLL_SECONDS = 0.5
_TIMELINE_POINTS = 200


class State(Struct, kw_only=True):
    """Totals over every run of the campaign."""

    version: Literal[1] = 1
    target: str
    variant: str
    engine: str
    instance: str = LOCAL
    executions: int = 0
    seconds: float = 0
    cpu_seconds: float = 0  # of the engine and the target, without triage
    edges: int = 0
    starts: int = 0
    build: str = ""  # what the inputs below were tried on
    timeline: list[tuple[float, int]] = []  # seconds and edges
    findings: list[str] = []
    examined: set[str] = set()  # crashes and hangs, by content
    screened: set[str] = set()  # seeds and the queue

    @property
    def title(self) -> str:
        title = f"{self.target} {self.variant} {self.engine}"
        return title if self.instance == LOCAL else f"{title} {self.instance}"


@dataclass(frozen=True)
class Settings:
    seconds: float
    jobs: int = 1
    max_runs: int | None = None  # for each job
    max_findings: int = 10
    random_seed: int | None = None
    minimise_seconds: float = 30
    corpus: Path | None = None  # read at the start, and added to at the end
    # AFL++ instances on any number of machines exchange inputs through this folder.
    sync: Path | None = None
    instance: str = LOCAL
    is_main: bool = False
    screens_queue: bool = True
    keeps_unreproduced: bool = True
    # The generator does not build on seeds, and each takes seconds to compile.
    tries_plans: bool = False
    quiet: bool = False


@dataclass
class Campaign:
    builder: Builder
    target: Target
    variant: Variant
    engine: Engine
    settings: Settings
    root: Path  # holds campaigns/ and findings/
    found: dict[str, Finding] = field(default_factory=dict)  # in this run

    def __post_init__(self) -> None:
        parts = (self.target.name, self.variant.name, self.engine.name, self.settings.instance)
        self.folder = self.root.absolute() / "campaigns" / ".".join(parts)
        self.state = State(target=parts[0], variant=parts[1], engine=parts[2], instance=parts[3])
        self.oracle = oracle_for(self.builder, self.target, self.variant, self.engine)
        self._triage = Triage(
            self.oracle,
            self.target,
            self.variant,
            self.engine.name,
            self.root.absolute() / "findings",
            self.settings.minimise_seconds,
        )
        self._progress = Progress(self.settings.quiet)
        self._workers: list[Worker] = []
        self._seen: set[Path] = set()

    @property
    def new_findings(self) -> list[Finding]:
        """Those that fail a run."""
        return [finding for finding in self.found.values() if finding.fails]

    def run(self) -> None:
        with files.locked(self.folder / "lock"):
            if (self.folder / STATE).exists():
                self.state = records.load(self.folder / STATE, State)
                self._progress.say(f"Resuming after {self.state.executions:,} executions")
            self._copy_dictionary()
            self._revisit()
            try:
                if self._gather_seeds():
                    self._fuzz()
                    self._finish()
            finally:
                records.save(self.folder / STATE, self.state)
                self._progress.say(self._status())

    def queue(self) -> list[Path]:
        jobs = map(self._job, range(self.settings.jobs))
        return sorted({path for job in jobs for path in self.engine.queue(job)})

    def _copy_dictionary(self) -> None:
        if self.target.dictionary:
            tokens, copy = (
                dictionaries.normalise(self.target.dictionary),
                self.folder / "dictionary",
            )
            files.write_if_changed(copy, tokens)
            self.target = replace(self.target, dictionary=copy if tokens else None)

    def _revisit(self) -> None:
        """Earlier findings fail this run too until they are fixed, and a new build is retried."""
        build = self.engine.identify(self._job(0))
        for finding in findings.load_all(self._triage.folder):
            if finding.name in self.state.findings and self.oracle.judge(finding.data):
                self._note(finding)
        if build == self.state.build:
            return
        # AFL++ would skip an input that has begun to crash, and libFuzzer never get past it.
        for path in self.oracle.screen([*inputs.list_all([self.folder / "seeds"]), *self.queue()]):
            if self._has_enough():
                return
            if self._examine(path.read_bytes()):
                path.unlink()
        self.state.build = build

    def _gather_seeds(self) -> bool:
        """Returns whether to go on. Inputs that fail are findings, and are kept from the engine."""
        seeds = self.folder / "seeds"
        seeds.mkdir(exist_ok=True)
        folders = [*self.target.seeds, *filter(None, [self.settings.corpus])]
        if self.target.manifest.oracle == "programs":
            for path in inputs.list_all(folders) if self.settings.tries_plans else []:
                self._examine(inputs.read(path))
            return not self._has_enough()
        fresh = self._unscreened(inputs.list_all(folders))
        failing = set(self.oracle.screen(list(fresh.values())))
        for name, path in fresh.items():
            if self._has_enough():
                return False
            if not (path in failing and self._examine(path.read_bytes())):
                inputs.add(seeds, path.read_bytes())
                self.state.screened.add(name)
        if not any(path.stat().st_size for path in seeds.iterdir()):
            if self._has_enough() or self._examine(BLANK_SEED):
                return False
            inputs.add(seeds, BLANK_SEED)
        return not self._has_enough()

    def _unscreened(self, paths: Iterable[Path]) -> dict[str, Path]:
        named = {inputs.name_of(inputs.read(path)): path for path in paths}
        return {name: path for name, path in named.items() if name not in self.state.screened}

    def _fuzz(self) -> None:
        deadline = time.monotonic() + self.settings.seconds
        try:
            for index in range(self.settings.jobs):
                self._workers.append(self._start(index, self.settings.max_runs))
            while time.monotonic() < deadline and not self._has_enough() and self._step():
                time.sleep(min(_POLL_SECONDS, self.settings.seconds))
        finally:
            self._account(stop=True)

    def _has_enough(self) -> bool:
        return len(self.new_findings) >= self.settings.max_findings

    def _job(self, index: int, max_runs: int | None = None) -> Job:
        given = self.settings.random_seed
        first_seed = secrets.randbits(30) if given is None else given * 1000
        return Job(
            self.builder,
            self.target,
            self.variant,
            folder=self.settings.sync or self.folder / "engine",
            name=f"{self.settings.instance}-{index}",
            seeds=self.folder / "seeds",
            log=self.folder / f"job-{index}.log",
            random_seed=first_seed % (1 << 30) + self.state.starts,
            max_runs=max_runs,
            is_main=self.settings.is_main and index == 0,
        )

    def _start(self, index: int, max_runs: int | None) -> Worker:
        self.state.starts += 1
        job = self._job(index, max_runs)
        job.folder.mkdir(parents=True, exist_ok=True)
        return Worker(self.engine, job)

    def _step(self) -> bool:
        """Returns whether an engine is still running."""
        self._account()
        for index, worker in enumerate(self._workers):
            self._collect(worker)
            if not worker.returncode or self._has_enough():
                continue
            if "Test unit written to" not in (log := worker.remarks()):
                ending = "\n".join(log.splitlines()[-15:])
                raise UserError(f"{self.engine.name} failed; {worker.job.log} ends:\n{ending}")
            limit = worker.job.max_runs
            left = None if limit is None else max(limit - worker.sample.executions, 1)
            self._workers[index] = self._start(index, left)
        self._progress.show(self._status())
        return any(worker.returncode is None for worker in self._workers)

    def _account(self, *, stop: bool = False) -> None:
        state, now = self.state, time.monotonic()
        ran = [0.0]
        for worker in self._workers:
            if worker.returncode is not None:
                continue
            executions, cpu_seconds = worker.sample.executions, worker.cpu_seconds
            elapsed, worker.accounted = now - worker.accounted, now
            # An engine that has ended may have done so at the start of a long triage.
            ran.append(min(elapsed, _POLL_SECONDS) if worker.has_ended() else elapsed)
            if stop:
                worker.stop()
            else:
                worker.refresh()
            state.executions += worker.sample.executions - executions
            state.cpu_seconds += worker.cpu_seconds - cpu_seconds
            state.edges = max(state.edges, worker.sample.edges)
        state.seconds += max(ran)
        if state.edges and (stop or not state.timeline or state.timeline[-1][1] != state.edges):
            state.timeline.append((round(state.seconds, 1), state.edges))
            if len(state.timeline) > _TIMELINE_POINTS:
                state.timeline = state.timeline[::2]
        records.save(self.folder / STATE, state)

    def _collect(self, worker: Worker) -> None:
        crashes = self.engine.crashes(worker.job)
        for path in [*crashes, *self.engine.hangs(worker.job)]:
            # One that was written a moment ago may not be whole.
            if path in self._seen or self._has_enough() or _is_being_written(path, worker):
                continue
            self._seen.add(path)
            data = path.read_bytes()
            if inputs.name_of(data) in self.state.examined:
                continue
            if path in crashes:
                if not self._examine(data) and self.settings.keeps_unreproduced:
                    self._note(self._triage.record_unreproduced(data, worker.remarks()))
            elif not any(f.record.kind is Kind.TOO_SLOW for f in self.found.values()):
                # A busy machine makes hangs too. Slow inputs are slow to judge: one is enough.
                self._examine(data)
            self.state.examined.add(inputs.name_of(data))

    def _finish(self) -> None:
        for worker in self._workers:
            self._collect(worker)
        queue = self.queue()
        if self.settings.screens_queue:
            fresh = self._unscreened(queue)
            for path in self.oracle.screen_queue(list(fresh.values())):
                self._examine(path.read_bytes())
            self.state.screened.update(fresh)
        if self.settings.corpus:
            for path in queue:
                inputs.add(self.settings.corpus, path.read_bytes())

    def _examine(self, data: bytes) -> bool:
        finding = self._triage.examine(data)
        if finding:
            self._note(finding)
        return finding is not None

    def _note(self, finding: Finding) -> None:
        if finding.name not in self.state.findings:
            self.state.findings.append(finding.name)
        if finding.name not in self.found:
            self.found[finding.name] = finding
            record = finding.record
            self._progress.say(f"{record.kind}: {record.signature}\n  {finding.command}")

    def _status(self) -> str:
        state = self.state
        edges = f"{state.edges:,} edges, " if state.edges else ""
        return (
            f"{state.title}: {state.seconds:.0f} s, {state.executions:,} executions, "
            f"{edges}{len(state.findings)} findings"
        )


def _is_being_written(path: Path, worker: Worker) -> bool:
    return worker.returncode is None and abs(time.time() - path.stat().st_mtime) < _POLL_SECONDS
