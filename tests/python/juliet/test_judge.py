import pytest

from fpn_juliet import judge
from fpn_juliet.catalog import DOUBLE_FREE, USE_AFTER_FREE
from fpnkit.confirm import Confirmation, Outcome
from fpnkit.process import Finished

REPORT = "==1==ERROR: FPNSanitizer: heap-use-after-free on address 0x8000000000000010 at pc 0x1\n"
AUDIT = "==1==AUDIT: FPNSanitizer: prevented use-after-free on address 0x10\n"


def ended(outcome, returncode, stderr=""):
    return Confirmation(outcome, "a reason", returncode=returncode, stderr=stderr)


def confirmed(kind):
    return Confirmation(Outcome.CONFIRMED, "a reason", kind, "fault", returncode=-6)


@pytest.mark.parametrize(
    ("returncode", "stderr", "expected"),
    [
        (0, judge.RETURNED, ("pass", "clean exit")),
        (0, "", ("fail", "exit 0")),
        (-11, judge.RETURNED, ("fail", "SIGSEGV")),
        (0, REPORT + judge.RETURNED, ("fail", "false report")),
        (86, AUDIT, ("fail", "false report")),
        (125, "dispatcher: cannot open a socket", ("error", "no input")),
    ],
)
def test_good_halves(returncode, stderr, expected):
    verdict = judge.judge_good("FPN", Finished((), returncode, "", stderr, 0, 0, None, False))
    assert (verdict.status, verdict.run.outcome) == expected


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        (confirmed("heap-use-after-free"), ("pass", "nullified access")),
        (confirmed("double-free"), ("fail", "wrong kind")),
        (ended(Outcome.CRASHED, -6, REPORT), ("fail", "SIGABRT, not FPN")),
        (ended(Outcome.EXITED, 86, AUDIT), ("fail", "not stopped")),
        (ended(Outcome.TIMEOUT, None), ("fail", "time limit")),
        (ended(Outcome.ERROR, None), ("error", "GDB failed")),
        (ended(Outcome.EXITED, 125), ("error", "no input")),
    ],
)
def test_only_gdbs_word_on_the_right_kind_is_detection(seen, expected):
    verdict = judge.judge_confirmed("FPN", USE_AFTER_FREE, seen)
    assert (verdict.status, verdict.run.outcome) == expected


@pytest.mark.parametrize(
    ("weakness", "seen", "expected"),
    [
        (USE_AFTER_FREE, confirmed("heap-use-after-free"), ("pass", "prevented (nullified)")),
        (USE_AFTER_FREE, ended(Outcome.EXITED, 86, AUDIT), ("pass", "prevented (pinned)")),
        (USE_AFTER_FREE, ended(Outcome.EXITED, 86), ("fail", "not stopped")),
        (USE_AFTER_FREE, ended(Outcome.EXITED, 0), ("fail", "not stopped")),
        (DOUBLE_FREE, ended(Outcome.EXITED, 86, AUDIT), ("fail", "not stopped")),
    ],
)
def test_prevention_needs_the_audit(weakness, seen, expected):
    verdict = judge.judge_prevented("FPN prevent", weakness, seen)
    assert (verdict.status, verdict.run.outcome) == expected
