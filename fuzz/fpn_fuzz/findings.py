"""A finding is a folder with `input` and finding.json. A regression is one kept in corpus/."""

import hashlib
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from fpn_fuzz import inputs, records, targets
from fpn_fuzz.builder import Builder
from fpn_fuzz.engines import ENGINES
from fpn_fuzz.oracles import Kind, Verdict, oracle_for
from fpn_fuzz.targets import Manifest, Target
from fpn_fuzz.variants import Variant
from fpnkit import files, places
from fpnkit.errors import UserError
from fpnkit.results import Run

RECORD = "finding.json"


class Record(Struct, kw_only=True, omit_defaults=True):
    version: Literal[1]
    kind: Kind
    signature: str
    target: str
    variant: str
    engine: str
    # A fixed one must now be clean. A known one must still show, and fails no campaign.
    status: Literal["new", "fixed", "known"] = "new"
    note: str = ""
    runs: list[Run] = []
    # For a user's own target: how to build it, and where.
    manifest: Manifest | None = None
    directory: str = ""

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise ValueError(f"unknown engine {self.engine!r}")


@dataclass(frozen=True)
class Finding:
    folder: Path
    record: Record

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def data(self) -> bytes:
        return inputs.read(self.folder / "input")

    @property
    def command(self) -> str:
        here = Path.cwd()
        path = self.folder.relative_to(here) if self.folder.is_relative_to(here) else self.folder
        return f"{places.fpn_command()} fuzz replay {shlex.quote(str(path))}"

    @property
    def fails(self) -> bool:
        """Whether it fails the run that finds it."""
        return self.record.kind is not Kind.TOO_SLOW and kept_as(self.name) != "known"

    def is_as_recorded(self, verdict: Verdict | None) -> bool:
        if self.record.status == "known":
            return verdict is not None and verdict.kind is self.record.kind
        return verdict is None

    def replay(self, builder: Builder, variant: Variant | None = None) -> Verdict | None:
        record = self.record
        if record.manifest:
            target = targets.own(Path(record.directory), record.manifest)
        else:
            target = targets.load(record.target)
        variant = variant or Variant(record.variant)
        return oracle_for(builder, target, variant, ENGINES[record.engine]).judge(self.data)


def name_for(target: Target, variant: Variant, verdict: Verdict) -> str:
    """Traits and engines are left out, so that campaigns share their findings."""
    digest = hashlib.sha256(f"{variant.base} {verdict.signature}".encode()).hexdigest()[:8]
    return f"{target.name}-{verdict.kind}-{digest}"


def save(folder: Path, record: Record, data: bytes, attachments: dict[str, str]) -> Finding:
    files.write_if_changed(folder / "input", data)
    for name, text in attachments.items():
        files.write_if_changed(folder / name, text)
    # Last, so that a folder with a record is whole.
    records.save(folder / RECORD, record)
    return Finding(folder, record)


def load(folder: Path) -> Finding:
    if not (folder / RECORD).is_file():
        raise UserError(f"{folder} is not a finding: it has no {RECORD}")
    return Finding(folder.absolute(), records.load(folder / RECORD, Record))


def load_all(folder: Path) -> list[Finding]:
    return [load(path.parent) for path in sorted(folder.glob(f"*/{RECORD}"))]


def regressions_dir() -> Path:
    return targets.corpus_root() / "regressions"


def kept_as(name: str) -> str | None:
    """The status of the regression of this name."""
    folder = regressions_dir() / name
    return load(folder).record.status if (folder / RECORD).is_file() else None


def keep(finding: Finding, status: Literal["fixed", "known"], note: str, folder: Path) -> Finding:
    """Copies it without its reports, which hold this machine's paths."""
    record = msgspec.structs.replace(finding.record, status=status, note=note, runs=[])
    destination = folder / finding.name
    is_taken = (destination / RECORD).exists() and load(destination).data != finding.data
    # A signature such as "wrong checksum" fits many faults, so its name must excuse none of them.
    is_vague = status == "known" and record.kind in (Kind.FALSE_POSITIVE, Kind.FPN_FAILURE)
    if is_taken or is_vague:
        destination = folder / f"{finding.name}-{inputs.name_of(finding.data)[:4]}"
    return save(destination, record, finding.data, {})
