import pytest
from hypothesis import given
from hypothesis import strategies as st

from fpn_fuzz import inputs, targets
from fpn_fuzz.generator import plan
from fpn_fuzz.generator.emit import emit
from fpn_fuzz.generator.places import KINDS
from fpn_fuzz.generator.policy import draw_plan
from fpn_fuzz.oracles import Kind
from fpn_fuzz.oracles.programs import ProgramOracle
from fpn_fuzz.variants import Variant
from fpnkit.errors import UserError

SEED_PLANS = inputs.list_all(targets.load("programs").seeds)
ONE_BUG = b"""fpn-plan 1 c
allocate malloc 3 local.scalar.0
move pair 1 global.field.0 local.scalar.0
release free 0 local.scalar.0
use read 0 global.field.0
"""


def test_a_seed_always_gives_the_same_program():
    assert emit(draw_plan(7)) == emit(draw_plan(7)) != emit(draw_plan(8))


def test_every_phrase_and_place_is_drawn():
    steps = [step for seed in range(150) for step in draw_plan(seed).steps]
    ways = {(verb, how): way for verb, hows in plan.WAYS.items() for how, way in hows.items()}
    undrawn = set(ways) - {(step.verb, step.how) for step in steps}
    assert undrawn == {name for name, way in ways.items() if way.is_limit}
    assert {place.kind_name for step in steps for place in step.places} == set(KINDS)


@given(st.integers(0, 1000), st.randoms(use_true_random=True))
def test_any_lines_of_a_plan_are_a_plan(seed, random):
    header, *lines = draw_plan(seed).dump().splitlines(keepends=True)
    data = header + b"".join(line for line in lines if random.random() < 0.6)
    assert plan.parse(data).dump() == data
    source = emit(plan.parse(data)).source
    assert source.count("{") == source.count("}")


@given(st.binary(max_size=40), st.integers(0, len(ONE_BUG)))
def test_a_damaged_plan_is_read_or_refused(noise, at):
    try:
        emit(plan.parse(ONE_BUG[:at] + noise + ONE_BUG[at:]))
    except UserError as error:
        assert "plan" in str(error)


def test_a_plan_may_be_saved_on_windows():
    assert plan.parse(b"\xef\xbb\xbf" + ONE_BUG.replace(b"\n", b"\r\n")) == plan.parse(ONE_BUG)


def test_a_planted_bug_is_stopped_by_fpn_and_missed_without(builder):
    assert len(emit(plan.parse(ONE_BUG)).bugs) == 1
    assert ProgramOracle(builder, Variant("detect")).judge(ONE_BUG) is None
    assert ProgramOracle(builder, Variant("control")).judge(ONE_BUG).kind is Kind.MISSED_POINTER


def test_the_seed_plans_hold_every_idiom_use_and_release():
    plans = [plan.parse(path.read_bytes()) for path in SEED_PLANS]
    held = {(step.verb, step.how) for each in plans for step in each.steps}
    for verb in ("idiom", "use", "release", "setting"):
        ways = {(verb, how) for how, way in plan.WAYS[verb].items() if not way.is_limit}
        assert ways <= held


@pytest.mark.slow
@pytest.mark.parametrize("variant", targets.load("programs").manifest.variants)
@pytest.mark.parametrize("path", SEED_PLANS, ids=lambda path: path.stem)
def test_a_seed_plan_is_clean(builder, path, variant):
    assert ProgramOracle(builder, Variant(variant)).judge(path.read_bytes()) is None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_asan_agrees_with_the_model(builder, seed):
    assert ProgramOracle(builder, Variant("asan")).judge(draw_plan(seed).dump()) is None
