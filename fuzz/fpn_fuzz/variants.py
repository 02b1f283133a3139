"""How a target is built and run: a base and any traits, such as `prevent+threads`."""

from dataclasses import dataclass

from fpnkit.errors import UserError


@dataclass(frozen=True)
class _Part:
    flags: tuple[str, ...] = ()
    options: str = ""  # FPN's, built into the program


OFF = "--fpn-mode=off"
BASES = {
    "detect": _Part(),
    "prevent": _Part(("--fpn-mode=prevent",)),
    "region": _Part(options="index=region"),
    "asan": _Part((OFF, "-fsanitize=address")),
    "plain": _Part((OFF,)),
    # Plain, but held to detect's promises: every oracle must find fault with it.
    "control": _Part((OFF,)),
}
TRAITS = {
    "threads": _Part(),  # the heap model reads this from the name
    "bytes": _Part(("--fpn-layout=bytes",), "seed=1"),
    "history": _Part(options="history=1"),
    "small": _Part(options="region_bits=8:block_bits=6:check_last=1"),
    "eager": _Part(options="quarantine_kb=1:quarantine_percent=0"),
    "young": _Part(options="quarantine_kb=1:quarantine_percent=1"),
    **{f"O{level}": _Part((f"-O{level}",)) for level in range(4)},
}


@dataclass(frozen=True)
class Variant:
    name: str

    def __post_init__(self) -> None:
        base, *traits = self.name.split("+")
        if base not in BASES or not set(traits) <= set(TRAITS):
            raise UserError(
                f"unknown variant {self.name!r}. It is one of {', '.join(BASES)}, "
                f"followed by any of {', '.join(f'+{trait}' for trait in TRAITS)}"
            )

    @property
    def base(self) -> str:
        return self.name.partition("+")[0]

    @property
    def flags(self) -> list[str]:
        return [flag for part in self._parts() for flag in part.flags]

    @property
    def options(self) -> str:
        return ":".join(part.options for part in self._parts() if part.options)

    @property
    def has_fpn(self) -> bool:
        return OFF not in self.flags

    @property
    def detects(self) -> bool:
        """Whether it promises to stop every use of a freed object."""
        return self.base in ("detect", "region", "control")

    def _parts(self) -> list[_Part]:
        return [BASES[self.base], *(TRAITS[trait] for trait in self.name.split("+")[1:])]


ASAN = Variant("asan")
PLAIN = Variant("plain")
