"""Ratios, their spread, and how they are written in tables and charts."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fpn_bench.measure import Measured, Metric
from fpn_bench.variants import PLAIN, Variant
from fpnkit.results import Cell, Chart, Series, Table

MISSING = "-"

Row = Mapping[Variant, Measured]  # one workload in several builds; empty until it is timed
Rows = Mapping[str, Row]


@dataclass(frozen=True)
class Ratio:
    value: float
    spread: float | None = None
    at_least: bool = False  # a run was cut off, so the true value is larger

    def __str__(self) -> str:
        if self.at_least:
            return f">{self.value:.1f}"
        return f"{self.value:.2f}" + ("" if self.spread is None else f" ±{self.spread:.0%}")


def spread(values: Sequence[float]) -> float | None:
    """Half the range, as a share of the median. One value says nothing about it."""
    middle = statistics.median(values)
    return (max(values) - min(values)) / 2 / middle if len(values) > 1 and middle else None


def ratio(measured: Measured | None, baseline: Measured | None, metric: Metric) -> Ratio | None:
    if measured is None or baseline is None or not baseline.ok or 0 in baseline.values(metric):
        return None
    if measured.ok:
        # Runs of one round meet much the same machine.
        rounds = zip(measured.values(metric), baseline.values(metric), strict=False)
        ratios = [own / plain for own, plain in rounds]
        return Ratio(statistics.median(ratios), spread(ratios))
    if measured.cut_off_at and metric in ("cpu", "wall"):
        # The limit is on elapsed time.
        return Ratio(measured.cut_off_at / baseline.median("wall"), at_least=True)
    return None


def column(rows: Rows, variant: Variant, metric: Metric) -> dict[str, Ratio | None]:
    return {name: ratio(row.get(variant), row.get(PLAIN), metric) for name, row in rows.items()}


def geomean(ratios: Sequence[Ratio | None]) -> Ratio | None:
    """None if any is missing: leaving out the worst program would flatter the rest."""
    known = [each for each in ratios if each is not None]
    if not known or len(known) < len(ratios):
        return None
    mean = statistics.geometric_mean(each.value for each in known)
    return Ratio(mean, at_least=any(each.at_least for each in known))


def cell(figure: Ratio | None) -> str:
    return MISSING if figure is None else str(figure)


def absolute(measured: Measured | None, metric: Metric, unit: str, scale: float = 1) -> str:
    if measured is None or not measured.ok:
        return MISSING
    value, width = measured.median(metric) * scale, spread(measured.values(metric))
    middle = f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}".rstrip()
    return middle if width is None else f"{middle} ±{width:.0%}"


def ratio_table(title: str, rows: Rows, variants: Sequence[Variant], metric: Metric) -> Table:
    """The plain build's own figure, then each of `variants` as a ratio to it."""
    unit = "MiB" if metric == "memory" else "s"
    columns = [column(rows, variant, metric) for variant in variants]
    lines: list[list[Cell]] = [
        [name, absolute(row.get(PLAIN), metric, unit), *(cell(each[name]) for each in columns)]
        for name, row in rows.items()
    ]
    if len(rows) > 1:
        means = (geomean(list(each.values())) for each in columns)
        lines.append(["Geometric mean", "", *map(cell, means)])
    return Table(title, ["Program", PLAIN.title, *(each.title for each in variants)], lines)


def series(name: str, ratios: Mapping[str, Ratio | None]) -> Series:
    """A lower bound is left out: drawn, it would pass for a measurement."""
    return Series(name, [(x, y.value) for x, y in ratios.items() if y and not y.at_least])


def bar_chart(title: str, all_series: Sequence[Series]) -> list[Chart]:
    """No chart when there is nothing to draw."""
    drawn = [each for each in all_series if each.points]
    label = "ratio to the plain build"
    return [Chart(title, "bar", drawn, y_label=label, baseline=1)] if drawn else []
