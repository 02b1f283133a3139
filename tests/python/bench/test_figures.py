"""From measurements to ratios and verdicts. No test here times anything."""

import pytest

from fpn_bench import figures
from fpn_bench.measure import Measured
from fpn_bench.studies import growth, programs, regions
from fpn_bench.variants import ASAN, DETECT, PLAIN, PREVENT
from fpnkit.results import Case, Status, Table

CUT_OFF = Measured(problem="over the limit of 8 s", cut_off_at=8)


def test_a_ratio_is_the_median_of_the_rounds_and_shows_their_spread(took):
    assert str(figures.ratio(took(2, 4, 3), took(1, 2, 3), "cpu")) == "2.00 ±25%"


def test_a_run_that_was_cut_off_gives_a_lower_bound_of_time_only(took):
    assert str(figures.ratio(CUT_OFF, took(2), "cpu")) == ">4.0"
    assert figures.ratio(CUT_OFF, took(2), "memory") is None


def test_a_failed_run_gives_no_figure(took):
    failed = took(1)
    failed.problem = "SIGSEGV"
    assert figures.ratio(failed, took(1), "cpu") is None
    assert figures.ratio(took(1), failed, "cpu") is None


def test_the_mean_never_leaves_a_program_out(took):
    rows = {
        "a": {PLAIN: took(1), DETECT: took(2), PREVENT: took(1), ASAN: took(2)},
        "b": {PLAIN: took(1), DETECT: took(8), ASAN: CUT_OFF},
    }
    table = figures.ratio_table("", rows, [DETECT, PREVENT, ASAN], "cpu")
    assert table.rows[-1] == ["Geometric mean", "", "4.00", "-", ">4.0"]


def test_a_chart_leaves_out_lower_bounds(took):
    rows = {"a": {PLAIN: took(1), DETECT: took(2)}, "b": {PLAIN: took(1), DETECT: CUT_OFF}}
    assert figures.series("", figures.column(rows, DETECT, "cpu")).points == [("a", 2)]


def test_targets_are_met_missed_or_not_measured(took):
    rows = {
        "a": {PLAIN: took(1), DETECT: took(0.5), PREVENT: took(1), ASAN: took(2)},
        "b": {PLAIN: took(1), DETECT: took(2.5), ASAN: took(2)},
    }
    verdicts = {each.what: each.met for each in programs.targets(rows, [DETECT, PREVENT, ASAN])}
    assert verdicts == {
        "Detect: mean time": True,
        "Detect: mean memory": True,
        "Detect: worst program's time": False,
        "Detect: faster than ASan": False,
        "Prevent: mean time": None,
        "Prevent: mean memory": None,
        "Prevent: worst program's time": None,
    }


@pytest.mark.parametrize(
    ("seconds", "memory", "expected"),
    [
        (59, 10, [Status.PASS, Status.PASS]),
        (61, 10, [Status.FAIL, Status.PASS]),
        (30, 12, [Status.PASS, Status.FAIL]),
    ],
)
def test_growth_is_judged_against_the_plain_build(session, took, seconds, memory, expected):
    rows = {
        "steady_churn/small": {PLAIN: took(1), DETECT: took(3)},
        "steady_churn/large": {PLAIN: took(10), DETECT: took(seconds, memory=memory)},
    }
    findings = growth.summarise(session, ["steady_churn"], rows)
    statuses = [each.status for each in findings if isinstance(each, Case)]
    assert statuses == [*expected, Status.NOT_RUN, Status.NOT_RUN]


def test_region_counters_become_shares(took):
    counted = took(1)
    counters = {"registrations": 200, "hits_step_1": 100, "hits_step_3": 20, "frees": 4}
    counters |= {"ticks_allocation": 1, "ticks_nullification": 3, "words_scanned": 40}
    counted.stderr = "".join(f"FPN stats: {name}={value}\n" for name, value in counters.items())
    findings = regions.summarise({"lua": {regions.COUNTING: counted}})
    hits, phases = [each.rows[0] for each in findings if isinstance(each, Table)][-2:]
    assert (hits[1:5], hits[-1]) == ([200, "50.0%", "0.0%", "10.0%"], "40.0%")
    assert phases == ["lua", "25.0%", "0.0%", "75.0%", 10]
