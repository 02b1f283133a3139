"""Prevent mode's minor sweeps, which read only the pointers that were stored lately."""

import re
from pathlib import Path

PROGRAM = Path(__file__).parent.parent / "programs/minor_sweeps.c"
CASES = re.findall(r"^CASE\((\w+)\)", PROGRAM.read_text(), re.M)


def test_young_objects_are_reused_only_after_their_pointers_are_nullified(build):
    program = build(PROGRAM, "-O2", "--fpn-mode=prevent")
    for case in CASES:
        outcome = program.run(case, options="stats=1")
        assert outcome.status == 0, (case, outcome.stderr)
        assert outcome.stats["minor_sweeps"] > 0.9 * outcome.stats["sweeps"], case
        assert program.run(case).status == 0, case


def test_the_check_fails_without_tracking(build):
    program = build(PROGRAM, "-O2", "--fpn-mode=heap")
    for case in CASES:
        assert ">> 63" in program.run(case).stderr, case


def test_pointers_in_a_pinned_object_are_still_swept(build):
    source = """#include <fpn/fpn.h>
    #include <fpn/heap.h>
    #include <stdlib.h>
    #include <string.h>
    __attribute__((noinline)) void fill(void **holder) { free(*holder = malloc(8)); }
    __attribute__((noinline)) void scrub(void) { char below[4096]; explicit_bzero(below, 4096); }
    int main(void) {
      void **volatile holder = malloc(8);
      fill(holder);
      free(holder);
      scrub();
      fpn_sweep();
      return fpn_is_nullified(holder) || !fpn_is_nullified(*holder);
    }"""
    assert build(source, "-O1", "--fpn-mode=prevent").run().status == 0


def test_minor_sweeps_do_not_put_off_a_full_one_for_ever(build):
    source = """#include <stdlib.h>
    int main(void) {
      void *volatile lasting = malloc(8 << 20);
      for (int i = 0; i < 2000000; ++i) { void *volatile brief = malloc(200); free(brief); }
    }"""
    stats = build(source, "-O1", "--fpn-mode=prevent").run(options="stats=1").stats
    assert stats["sweeps"] > stats["minor_sweeps"] > 0.9 * stats["sweeps"]
