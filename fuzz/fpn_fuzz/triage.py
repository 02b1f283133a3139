"""From an input that an engine saved to a finding: replayed, minimised and deduplicated."""

from dataclasses import dataclass, field
from pathlib import Path

from fpn_fuzz import findings
from fpn_fuzz.findings import Finding, Record
from fpn_fuzz.minimise import minimise
from fpn_fuzz.oracles import Kind, Oracle, Verdict
from fpn_fuzz.targets import Target
from fpn_fuzz.variants import Variant
from fpnkit.results import Run


@dataclass
class Triage:
    oracle: Oracle
    target: Target
    variant: Variant
    engine: str
    folder: Path  # of findings
    minimise_seconds: float
    # Minimising can change a signature. By the first one, duplicates skip that work.
    _by_first_name: dict[str, Finding] = field(default_factory=dict)

    def examine(self, data: bytes) -> Finding | None:
        verdict = self.oracle.judge(data)
        if verdict is None:
            return None
        name = findings.name_for(self.target, self.variant, verdict)
        if name not in self._by_first_name:
            if findings.kept_as(name) != "known":
                data, verdict = self._minimise(data, verdict)
            self._by_first_name[name] = self._save(data, verdict)
        return self._by_first_name[name]

    def record_unreproduced(self, data: bytes, log: str) -> Finding:
        run = Run(self.engine, "crash", output=log)
        return self._save(data, Verdict(Kind.NOT_REPRODUCED, f"under {self.variant.name}", (run,)))

    def _minimise(self, data: bytes, verdict: Verdict) -> tuple[bytes, Verdict]:
        if any(run.outcome.endswith(" limit") for run in verdict.runs):
            return data, verdict
        pieces = self.oracle.pieces(data)
        small = minimise(pieces, lambda d: self.oracle.persists(d, verdict), self.minimise_seconds)
        again = self.oracle.judge(small) if small != data else None
        if again is None or again.kind is not verdict.kind:
            return data, verdict
        # A stack names a library's bug, so another stack is another bug.
        by_stack = self.target.manifest.oracle == "differential"
        return (
            (data, verdict) if by_stack and again.signature != verdict.signature else (small, again)
        )

    def _save(self, data: bytes, verdict: Verdict) -> Finding:
        folder = self.folder / findings.name_for(self.target, self.variant, verdict)
        if (folder / findings.RECORD).exists():
            # An earlier input stays, unless it no longer shows anything.
            earlier = findings.load(folder)
            if len(earlier.data) <= len(data) and self.oracle.persists(earlier.data, verdict):
                return earlier
        record = Record(
            version=1,
            kind=verdict.kind,
            signature=verdict.signature,
            target=self.target.name,
            variant=self.variant.name,
            engine=self.engine,
            runs=list(verdict.runs),
            manifest=self.target.manifest if self.target.is_own else None,
            directory=str(self.target.folder) if self.target.is_own else "",
        )
        return findings.save(folder, record, data, self.oracle.attachments(data))
